// The record dla_counters, which reads as zero while a list runs.
module rvdla_counters (
    input logic clk_i,
    input logic rst_ni,

    input logic        busy_i,
    input logic        computing_i,
    input logic [63:0] saturations_i,  // From the engine's clock, and steady while it is idle.
    input logic [ 3:0] moving_i,       // A bit for each DLA_PAD.
    input logic [15:0] moved_i,

    output logic [32*rvdla_spec::DLA_COUNTERS_COUNT-1:0] counters_o
);
  logic [63:0] busy_q, computing_q;
  logic [255:0] traffic_q;

  assign counters_o = busy_i ? '0 : {traffic_q, saturations_i, computing_q, busy_q};

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {busy_q, computing_q, traffic_q} <= '0;
    end else begin
      busy_q <= busy_q + 64'(busy_i);
      computing_q <= computing_q + 64'(computing_i);
      for (int pad = 0; pad < 4; pad++) begin
        if (moving_i[pad]) traffic_q[64*pad+:64] <= traffic_q[64*pad+:64] + 64'(moved_i);
      end
    end
  end
endmodule
