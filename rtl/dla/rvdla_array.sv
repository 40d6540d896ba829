`include "rvdla_assert.svh"

// The window buffer and the multiplier array. Each tap lane has its own copy of the buffer, which
// is a ring, so that all of them read at once.
//
// Interface: valid_i multiplies a line of weights by taps_i vectors of the buffer, which start at
// first_tap_i and lie tap_stride_i apart. Each convolver adds its products to its sum.
// Timing: a line a cycle. The weights come a cycle after valid_i, and the sums 3 + clog2(Inputs)
// cycles after it.
module rvdla_array #(
    parameter int Workers = 8,
    parameter int Convolvers = 8,
    parameter int Multipliers = 4,
    parameter int WindowEntries = 256,
    localparam int RingBits = $clog2(WindowEntries),
    localparam int Inputs = Workers * Multipliers
) (
    input logic clk_i,
    input logic rst_ni,
    input logic narrow_i,     // Weights are bytes, from which weight_zero_point_i is subtracted.
    input logic depthwise_i,  // Convolver n sees only worker n, through its first multipliers.
    input logic [7:0] weight_zero_point_i,

    input logic                  window_we_i,
    input logic [  RingBits-1:0] window_waddr_i,
    input logic [16*Workers-1:0] window_wdata_i,

    input logic                valid_i,
    input logic                first_i,       // Of a sum.
    input logic [RingBits-1:0] first_tap_i,
    input logic [RingBits-1:0] tap_stride_i,
    input logic [        15:0] taps_i,        // Lanes beyond these are idle.

    input  logic [16*Inputs*Convolvers-1:0] weights_i,
    output logic [       48*Convolvers-1:0] sums_o
);
  localparam int Stages = $clog2(Inputs) + 2;

  logic [Stages-1:0] valid_q, first_q;
  logic [15:0] taps_q;
  logic [16*Inputs-1:0] inputs;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= '0;
    else valid_q <= Stages'({valid_q, valid_i});
    first_q <= Stages'({first_q, first_i});
    taps_q  <= taps_i;
  end

  for (genvar lane = 0; lane < Multipliers; lane++) begin : g_lane
    logic [16*Workers-1:0] vector;
    rvdla_sram #(
        .Width(16 * Workers),
        .Depth(1 << RingBits)
    ) u_window (
        .wclk_i (clk_i),
        .we_i   (window_we_i),
        .waddr_i(window_waddr_i),
        .wdata_i(window_wdata_i),
        .rclk_i (clk_i),
        .re_i   (valid_i),
        .raddr_i(first_tap_i + RingBits'(lane) * tap_stride_i),
        .rdata_o(vector)
    );
    assign inputs[16*Workers*lane+:16*Workers] = 16'(lane) < taps_q ? vector : '0;
  end

  logic [16*Inputs*Convolvers-1:0] line;  // The weights, at 16 bits each.

  // The difference of two signed bytes fits nine bits.
  function automatic logic [15:0] widen(logic [7:0] weight, logic [7:0] zero_point);
    logic [8:0] difference;
    difference = {weight[7], weight} - {zero_point[7], zero_point};
    widen = {{7{difference[8]}}, difference};
  endfunction

  always_comb begin
    line = weights_i;
    if (narrow_i) begin
      for (int i = 0; i < Inputs * Convolvers; i++) begin
        line[16*i+:16] = widen(weights_i[8*i+:8], weight_zero_point_i);
      end
    end
  end

  for (genvar channel = 0; channel < Convolvers; channel++) begin : g_convolver
    logic [16*Inputs-1:0] operands, weights;
    for (genvar lane = 0; lane < Multipliers; lane++) begin : g_operands
      localparam int Vector = 16 * Workers;
      localparam int Place = lane * Convolvers + channel;
      assign operands[Vector*lane+:Vector] = depthwise_i ?
          Vector'(inputs[Vector*lane+16*(channel%Workers)+:16]) : inputs[Vector*lane+:Vector];
      assign weights[Vector*lane+:Vector] =
          depthwise_i ? Vector'(line[16*Place+:16]) : line[Vector*Place+:Vector];
    end
    rvdla_convolver #(
        .Inputs(Inputs)
    ) u_convolver (
        .clk_i,
        .valid_i  (valid_q),
        .first_i  (first_q[Stages-1]),
        .inputs_i (operands),
        .weights_i(weights),
        .sum_o    (sums_o[48*channel+:48])
    );
  end

  `RVDLA_ASSERT(TapsFitMultipliers, valid_i |-> taps_i != 0 && 32'(taps_i) <= Multipliers)
endmodule
