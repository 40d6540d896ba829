// Carries a valid bit and its data alongside a pipeline.
//
// Interface: data_o means something only with valid_o. Nothing can stall it.
// Timing: the outputs follow Stages cycles after the inputs.
module rvdla_delay #(
    parameter int Width = 1,
    parameter int Stages = 1
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic             valid_i,
    input  logic [Width-1:0] data_i,
    output logic             valid_o,
    output logic [Width-1:0] data_o
);
  logic [Stages-1:0] valid_q;
  logic [Stages*Width-1:0] data_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= '0;
    else valid_q <= Stages'({valid_q, valid_i});
    if (valid_i || |valid_q) data_q <= (Stages * Width)'({data_q, data_i});
  end

  assign valid_o = valid_q[Stages-1];
  assign data_o  = data_q[(Stages-1)*Width+:Width];
endmodule
