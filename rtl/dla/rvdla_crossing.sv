// Carries a computation to the engine's clock, and its end back, as toggles through two flip-flops
// each way. The data hold still from the start to the end. The reset must last for three edges of
// both clocks.
module rvdla_crossing #(
    parameter int Width = 1
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic             start_i,
    input  logic [Width-1:0] data_i,
    output logic             busy_o,

    input  logic             engine_clk_i,
    output logic             engine_rst_no,
    output logic             engine_start_o,
    output logic [Width-1:0] engine_data_o,
    input  logic             engine_busy_i
);
  logic request_q, taken_q, answer_q;
  logic [1:0] request_sync_q, answer_sync_q, reset_sync_q;

  assign busy_o = request_q != answer_sync_q[1];
  assign engine_rst_no = rst_ni && reset_sync_q[1];
  assign engine_start_o = request_sync_q[1] != taken_q;

  always_ff @(posedge clk_i) begin
    if (start_i) engine_data_o <= data_i;
    request_q <= rst_ni && request_q != start_i;
    answer_sync_q <= rst_ni ? {answer_sync_q[0], answer_q} : '0;
  end

  always_ff @(posedge engine_clk_i) begin
    reset_sync_q <= {reset_sync_q[0], rst_ni};
    if (!engine_rst_no) begin
      {request_sync_q, taken_q, answer_q} <= '0;
    end else begin
      request_sync_q <= {request_sync_q[0], request_q};
      taken_q <= request_sync_q[1];
      if (!engine_busy_i) answer_q <= taken_q;
    end
  end
endmodule
