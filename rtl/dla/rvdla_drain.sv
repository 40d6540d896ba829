// Takes finished sums through bias, rounding and clamping to a scratchpad. It owns the sum
// scratchpad.
//
//   0 read bias and kept sums   1 add   2 round, or keep   3 clamp   4 write   5 write the rest
module rvdla_drain #(
    parameter  int Convolvers = 8,
    parameter  int SumEntries = 2048,
    localparam int HalfLanes  = (Convolvers + 1) / 2
) (
    input logic                      clk_i,
    input logic                      rst_ni,
    input rvdla_spec::dla_convolve_t command_i,

    input logic                     valid_i,
    input logic [             15:0] count_i,
    input logic [             31:0] channel_i,
    input logic [             31:0] sum_index_i,
    input logic [             31:0] address_i,
    input logic [48*Convolvers-1:0] sums_i,       // A cycle after valid_i.

    output logic                     bias_re_o,
    output logic [             31:0] bias_raddr_o,
    input  logic [32*Convolvers-1:0] bias_rdata_i,

    output logic [            31:0] waddr_o,
    output logic [            15:0] wcount_o,
    output logic [32*HalfLanes-1:0] wdata_o
);
  logic adds_sums, adds_bias, raw, keeps, unused_fields;
  assign adds_sums = (32'(command_i.flags) & rvdla_spec::DLA_FLAG_ADD_SUMS) != 0;
  assign adds_bias = (32'(command_i.flags) & rvdla_spec::DLA_FLAG_ADD_BIAS) != 0;
  assign raw = 32'(command_i.result) == rvdla_spec::DLA_RESULT_RAW32;
  assign keeps = 32'(command_i.result) == rvdla_spec::DLA_RESULT_SUMS;
  assign unused_fields = ^command_i;

  assign bias_re_o = valid_i && adds_bias;
  assign bias_raddr_o = command_i.bias_offset + 4 * channel_i;

  logic [15:0] count2, count4;
  logic [31:0] sum_index2, address2, address4;
  logic valid2, valid4;

  rvdla_delay #(.Width(80), .Stages(2)) u_to_round (
      .clk_i,
      .rst_ni,
      .valid_i,
      .data_i ({count_i, sum_index_i, address_i}),
      .valid_o(valid2),
      .data_o ({count2, sum_index2, address2})
  );
  rvdla_delay #(.Width(48), .Stages(2)) u_to_write (
      .clk_i,
      .rst_ni,
      .valid_i(valid2 && !keeps),
      .data_i ({count2, address2}),
      .valid_o(valid4),
      .data_o ({count4, address4})
  );

  logic [48*Convolvers-1:0] kept, totals_q;
  logic [49*Convolvers-1:0] rounded_q;
  logic [64*HalfLanes-1:0] results_q;

  rvdla_scratchpad #(
      .ItemBits  (48),
      .Items     (SumEntries),
      .WriteItems(Convolvers),
      .ReadItems (Convolvers)
  ) u_sums (
      .clk_i,
      .waddr_i (sum_index2),
      .wcount_i(valid2 && keeps ? count2 : 16'd0),
      .wdata_i (totals_q),
      .re_i    (valid_i && adds_sums),
      .raddr_i (sum_index_i),
      .rdata_o (kept)
  );

  logic [5:0] shift;
  logic signed [48:0] half, low, high;
  assign shift = raw ? 6'd0 : command_i.shift[5:0];
  assign half = (49'd1 << shift) >> 1;
  assign low = raw ? -49'sh8000_0000 : 49'($signed(command_i.output_min));
  assign high = raw ? 49'sh7fff_ffff : 49'($signed(command_i.output_max));

  function automatic logic [31:0] clamp(logic signed [48:0] value, min, max);
    clamp = 32'(value < min ? min : value > max ? max : value);
  endfunction

  logic adding_q, clamping_q;
  always_ff @(posedge clk_i) begin
    adding_q   <= valid_i;
    clamping_q <= valid2;
    for (int i = 0; i < Convolvers; i++) begin
      if (adding_q) begin
        totals_q[48*i+:48] <= sums_i[48*i+:48] + (adds_sums ? kept[48*i+:48] : 48'd0) +
            (adds_bias ? 48'($signed(bias_rdata_i[32*i+:32])) : 48'd0);
      end
      if (valid2) rounded_q[49*i+:49] <= (49'($signed(totals_q[48*i+:48])) + half) >>> shift;
      if (clamping_q && raw) results_q[32*i+:32] <= clamp(rounded_q[49*i+:49], low, high);
      if (clamping_q && !raw) results_q[16*i+:16] <= 16'(clamp(rounded_q[49*i+:49], low, high));
    end
  end

  // Raw results are twice as wide as the port. They never come in consecutive cycles.
  localparam logic [15:0] PortBytes = 16'(4 * HalfLanes);
  logic [15:0] bytes, rest_q;
  logic [31:0] rest_address_q;
  assign bytes = raw ? 4 * count4 : 2 * count4;

  always_ff @(posedge clk_i) begin
    rest_q <= rst_ni && valid4 && bytes > PortBytes ? bytes - PortBytes : '0;
    rest_address_q <= address4 + 32'(PortBytes);
  end

  assign waddr_o = valid4 ? address4 : rest_address_q;
  assign wcount_o = !valid4 ? rest_q : bytes > PortBytes ? PortBytes : bytes;
  assign wdata_o = valid4 ? results_q[0+:32*HalfLanes] : results_q[32*HalfLanes+:32*HalfLanes];
endmodule
