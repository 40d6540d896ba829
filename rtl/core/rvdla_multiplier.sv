// One 17 x 17 multiplier, which takes 3 cycles for the low half of a product and 4 for the high.
// With Fast there are three, and those take 1 and 2 cycles.
//
// The inputs hold while enable_i is high, up to the cycle of done_o, in which result_o is valid.
`include "rvdla_assert.svh"

module rvdla_multiplier #(
    parameter bit Fast = 1'b0
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic        enable_i,
    input  logic [ 1:0] funct3_i,
    input  logic [31:0] a_i,
    input  logic [31:0] b_i,
    output logic        done_o,
    output logic [31:0] result_o
);
  localparam logic [1:0] Mul = 2'd0, Mulh = 2'd1, Mulhu = 2'd3;

  // The halves of a and of b that are multiplied in this cycle.
  typedef enum logic [1:0] {
    LowLow,
    HighLow,
    LowHigh,
    HighHigh
  } state_e;

  state_e state_q;
  logic signed [16:0] a_low, a_high, b_low, b_high, left, right;
  logic [63:0] partial, middle, product, product_q;

  assign a_low = {1'b0, a_i[15:0]};
  assign b_low = {1'b0, b_i[15:0]};
  assign a_high = {funct3_i != Mulhu && a_i[31], a_i[31:16]};
  assign b_high = {funct3_i == Mulh && b_i[31], b_i[31:16]};

  assign left = state_q inside {HighLow, HighHigh} ? a_high : a_low;
  assign right = state_q inside {LowHigh, HighHigh} ? b_high : b_low;
  assign partial = 64'(34'(left) * 34'(right));
  assign middle = Fast ? 64'(34'(a_high) * 34'(b_low)) + 64'(34'(a_low) * 34'(b_high)) : '0;

  always_comb begin
    case (state_q)
      LowLow:   product = partial + (middle << 16);
      HighHigh: product = product_q + (partial << 32);
      default:  product = product_q + (partial << 16);
    endcase
  end

  logic has_low_half;
  assign has_low_half = state_q == (Fast ? LowLow : LowHigh);
  assign done_o = state_q == HighHigh || (has_low_half && funct3_i == Mul);
  assign result_o = funct3_i == Mul ? product[31:0] : product[63:32];

  always_ff @(posedge clk_i) begin
    if (enable_i) product_q <= product;
    if (!rst_ni || done_o) state_q <= LowLow;
    else if (enable_i) state_q <= has_low_half ? HighHigh : state_e'(state_q + 1'b1);
  end

  `RVDLA_ASSERT(InputsHold, enable_i && !done_o |=> enable_i && $stable(a_i) && $stable(b_i))
endmodule
