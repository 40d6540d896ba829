// Multiplies by a scale, with the two roundings of docs/arithmetic.md.
//
// Interface: the value and the scale come with valid_i[0]. Each stage works only with its own bit.
// Timing: the result follows three cycles later, and then holds.
//
//   0 shift left and saturate   1 take the rounded upper half of the product
//   2 shift right, with halves away from zero
module rvdla_rescaler (
    input  logic                      clk_i,
    input  logic               [ 2:0] valid_i,  // Of each stage.
    input  logic               [31:0] value_i,
    input  rvdla_spec::scale_t        scale_i,
    output logic               [32:0] result_o
);
  function automatic logic [4:0] at_most_31(logic [31:0] count);
    at_most_31 = count > 31 ? 5'd31 : count[4:0];
  endfunction

  function automatic logic [31:0] raised(logic signed [31:0] value, logic [4:0] count);
    logic signed [63:0] wide;
    wide = 64'(value) <<< count;
    if (wide[63:31] == {33{value[31]}}) raised = wide[31:0];
    else if (value[31]) raised = 32'h8000_0000;
    else raised = 32'h7fff_ffff;
  endfunction

  function automatic logic [32:0] lowered(logic [32:0] value, logic [4:0] count);
    logic signed [33:0] biased;
    biased  = {value[32], value} + ((34'd1 << count) >> 1) - 34'(value[32] && count != 0);
    lowered = 33'(biased >>> count);
  endfunction

  logic signed [31:0] value_q, multiplier_q;
  logic [32:0] high_q;
  logic [4:0] right_q, high_right_q;

  always_ff @(posedge clk_i) begin
    if (valid_i[0]) begin
      value_q <= raised(value_i, scale_i.exponent[31] ? 5'd0 : at_most_31(scale_i.exponent));
      right_q <= scale_i.exponent[31] ? at_most_31(-scale_i.exponent) : 5'd0;
      multiplier_q <= scale_i.multiplier;
    end
    if (valid_i[1]) begin
      high_q <= 33'((value_q * multiplier_q + 64'sh4000_0000) >>> 31);
      high_right_q <= right_q;
    end
    if (valid_i[2]) result_o <= lowered(high_q, high_right_q);
  end
endmodule
