// One lane of local response normalisation, with its own copy of the coefficients.
// docs/arithmetic.md has the steps.
//
// Interface: rvdla_normalisation drives each stage with a signal of its own. limited_o says that
// the sum of squares was above the limit.
// Timing: stages count from the issue of a read, and a number in a name is its stage. Those from 4
// on work only for the last cycle of an element. Horner's rule takes degree + 1 cycles.
//
//   2 square   3 add   4 limit   5 octave   6 segment   7.. read coefficients   8.. Horner's rule
//   then multiply
module rvdla_normaliser (
    input logic             clk_i,
    input rvdla_spec::lrn_t lrn_i,

    input logic        table_we_i,
    input logic [ 9:0] table_waddr_i,
    input logic [31:0] table_wdata_i,

    input logic        read_i,     // Stage 2.
    input logic [15:0] value_i,    // Zero in the padding.
    input logic        centre_i,
    input logic        add_i,      // Stage 3.
    input logic        first_i,
    input logic [ 7:3] last_i,     // Of each stage.
    input logic        fetch_i,
    input logic [ 4:0] step_i,     // The coefficient to fetch.
    input logic        evaluate_i,
    input logic        multiply_i,

    output logic [48:0] result_o,
    output logic        limited_o
);
  function automatic logic [5:0] length_of(logic [45:0] value);
    length_of = '0;
    for (int i = 0; i < 46; i++) if (value[i]) length_of = 6'(i + 1);
  endfunction

  function automatic logic [5:0] excess(logic [5:0] value, over);
    excess = value > over ? value - over : '0;
  endfunction

  logic [30:0] square_q;
  logic [45:0] sum4_q, sum5_q, sum6_q;
  logic [5:0] octave6_q, octave7_q;
  logic [24:0] scaled7_q, argument_q;
  // The element itself, below a bit that says whether its sum was limited.
  logic [15:0] own3_q, own4_q;
  logic [16:0] own5_q, own6_q, own7_q, own8_q, own9_q;
  logic [10:0] first_index, index;  // In the table.
  logic [31:0] coefficient;
  logic signed [31:0] factor_q;
  logic in_table_q, segmented, limited, unused_fields;

  assign segmented = lrn_i.segmented[0];
  assign limited = 64'(sum4_q) > lrn_i.limit;
  // A segmented table has 16 lines for each octave, and two coefficients for each line.
  assign first_index = segmented ? {octave7_q, scaled7_q[23:20], 1'b0} : '0;
  assign index = first_index + 11'(step_i);
  assign unused_fields = ^lrn_i;

  rvdla_sram #(
      .Width(32),
      .Depth(rvdla_spec::DLA_MAX_COEFFICIENTS)
  ) u_table (
      .wclk_i (clk_i),
      .we_i   (table_we_i),
      .waddr_i(table_waddr_i),
      .wdata_i(table_wdata_i),
      .rclk_i (clk_i),
      .re_i   (fetch_i),
      .raddr_i(index[9:0]),
      .rdata_o(coefficient)
  );

  always_ff @(posedge clk_i) begin
    if (read_i) square_q <= 31'($signed(value_i)) * 31'($signed(value_i));
    if (read_i && centre_i) own3_q <= value_i;
    if (add_i) sum4_q <= (first_i ? '0 : sum4_q) + 46'(square_q);
    if (last_i[3]) own4_q <= own3_q;
    if (last_i[4]) begin
      sum5_q <= limited ? lrn_i.limit[45:0] : sum4_q;
      own5_q <= {limited, own4_q};
    end
    if (last_i[5]) begin
      octave6_q <= segmented ? excess(length_of(sum5_q), lrn_i.argument_shift[5:0]) : '0;
      sum6_q <= sum5_q;
      own6_q <= own5_q;
    end
    if (last_i[6]) begin
      scaled7_q <= 25'({sum6_q, 24'd0} >> (lrn_i.argument_shift[5:0] + excess(octave6_q, 6'd1)));
      octave7_q <= octave6_q;
      own7_q <= own6_q;
    end
    if (fetch_i) in_table_q <= 16'(index) < lrn_i.coefficients;
    if (last_i[7]) begin
      argument_q <= segmented ? {1'b0, scaled7_q[19:0], 4'd0} : scaled7_q;
      own8_q <= own7_q;
    end
  end

  logic starts_q;
  logic signed [57:0] product;
  logic signed [48:0] half;
  logic [31:0] carried, term;
  logic unused_product_bits;
  assign product = factor_q * $signed({1'b0, argument_q});
  assign half = (49'd1 << lrn_i.result_shift[5:0]) >> 1;
  assign unused_product_bits = ^product;
  assign carried = starts_q ? '0 : product[55:24];
  assign term = in_table_q ? coefficient : '0;

  always_ff @(posedge clk_i) begin
    starts_q <= last_i[7];
    if (evaluate_i) begin
      factor_q <= carried + term;
      own9_q   <= own8_q;
    end
    if (multiply_i) begin
      result_o  <= (factor_q * $signed(own9_q[15:0]) + half) >>> lrn_i.result_shift[5:0];
      limited_o <= own9_q[16];
    end
  end
endmodule
