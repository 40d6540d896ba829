// Takes finished sums through bias, rescaling and clamping to a scratchpad. It owns the sum
// scratchpad.
//
//   0 read records and kept sums   1 add   2 to 4 rescale, or keep   5 clamp   6 write   7 the rest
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

    output logic                     records_re_o,
    output logic [             31:0] records_raddr_o,
    input  logic [96*Convolvers-1:0] records_rdata_i,

    output logic [            31:0] waddr_o,
    output logic [            15:0] wcount_o,
    output logic [32*HalfLanes-1:0] wdata_o,
    output logic [            15:0] saturations_o
);
  logic adds_sums, adds_bias, narrow, raw, wide, keeps, unused_fields;
  assign adds_sums = (32'(command_i.flags) & rvdla_spec::DLA_FLAG_ADD_SUMS) != 0;
  assign adds_bias = (32'(command_i.flags) & rvdla_spec::DLA_FLAG_ADD_BIAS) != 0;
  assign narrow = 32'(command_i.element_type) == rvdla_spec::TYPE_SA8;
  assign raw = 32'(command_i.result) == rvdla_spec::DLA_RESULT_RAW32;
  assign wide = raw || 32'(command_i.result) == rvdla_spec::DLA_RESULT_LOW32;
  assign keeps = 32'(command_i.result) == rvdla_spec::DLA_RESULT_SUMS;
  assign unused_fields = ^command_i;

  assign records_re_o = valid_i;
  assign records_raddr_o = command_i.bias_offset + channel_i * (narrow ? 12 : 4);

  logic [15:0] count2, count5, count6_q;
  logic [31:0] sum_index2, address2, address5, address6_q;
  logic valid1_q, valid2, valid3_q, valid4_q, valid5, valid6_q;

  rvdla_delay #(.Width(80), .Stages(2)) u_to_rescale (
      .clk_i,
      .rst_ni,
      .valid_i,
      .data_i ({count_i, sum_index_i, address_i}),
      .valid_o(valid2),
      .data_o ({count2, sum_index2, address2})
  );
  rvdla_delay #(.Width(48), .Stages(3)) u_to_clamp (
      .clk_i,
      .rst_ni,
      .valid_i(valid2 && !keeps),
      .data_i ({count2, address2}),
      .valid_o(valid5),
      .data_o ({count5, address5})
  );

  logic [48*Convolvers-1:0] kept, totals_q;
  logic [64*Convolvers-1:0] scales_q;
  logic [33*Convolvers-1:0] rescaled;
  logic [49*Convolvers-1:0] rounded3_q, rounded4_q, rounded5_q, results;

  rvdla_scratchpad #(
      .ItemBits  (48),
      .Items     (SumEntries),
      .WriteItems(Convolvers),
      .ReadItems (Convolvers)
  ) u_sums (
      .wclk_i  (clk_i),
      .waddr_i (sum_index2),
      .wcount_i(rst_ni && valid2 && keeps ? count2 : 16'd0),
      .wdata_i (totals_q),
      .rclk_i  (clk_i),
      .re_i    (valid_i && adds_sums),
      .raddr_i (sum_index_i),
      .rdata_o (kept)
  );

  logic [5:0] shift;
  logic signed [48:0] half;
  assign shift = wide ? 6'd0 : command_i.shift[5:0];
  assign half  = (49'd1 << shift) >> 1;

  always_ff @(posedge clk_i) begin
    {valid1_q, valid3_q, valid4_q} <= {valid_i, valid2, valid3_q};
    for (int i = 0; i < Convolvers; i++) begin
      if (valid1_q) begin
        totals_q[48*i+:48] <= sums_i[48*i+:48] + (adds_sums ? kept[48*i+:48] : 48'd0) + (adds_bias ?
            48'($signed(narrow ? records_rdata_i[96*i+:32] : records_rdata_i[32*i+:32])) : 48'd0);
        scales_q[64*i+:64] <= records_rdata_i[96*i+32+:64];
      end
      if (valid2) rounded3_q[49*i+:49] <= (49'($signed(totals_q[48*i+:48])) + half) >>> shift;
    end
    if (valid3_q) rounded4_q <= rounded3_q;
    if (valid4_q) rounded5_q <= rounded4_q;
  end

  for (genvar i = 0; i < Convolvers; i++) begin : g_lane
    rvdla_rescaler u_rescaler (
        .clk_i,
        .valid_i (narrow ? {valid4_q, valid3_q, valid2} : 3'b0),
        .value_i (totals_q[48*i+:32]),
        .scale_i (scales_q[64*i+:64]),
        .result_o(rescaled[33*i+:33])
    );
    assign results[49*i+:49] = !narrow ? rounded5_q[49*i+:49] :
        49'($signed(rescaled[33*i+:33])) + 49'($signed(command_i.output_zero_point));
  end

  logic [16*Convolvers-1:0] elements;
  logic [64*HalfLanes-1:0] words_q;
  logic [Convolvers-1:0] overflows;
  logic [15:0] element_saturations, word_saturations, word_saturations_q;

  rvdla_clamp #(
      .Lanes(Convolvers)
  ) u_clamp (
      .clk_i,
      .valid_i      (valid5 && !wide),
      .count_i      (count5),
      .values_i     (results),
      .saturated_i  ({Convolvers{1'b0}}),
      .narrow_i     (narrow),
      .zero_point_i (command_i.output_zero_point),
      .min_i        (command_i.output_min),
      .max_i        (command_i.output_max),
      .elements_o   (elements),
      .saturations_o(element_saturations)
  );

  always_comb begin
    word_saturations = '0;
    for (int i = 0; i < Convolvers; i++) begin
      overflows[i] = raw && valid5 && rounded5_q[49*i+31+:18] != {18{rounded5_q[49*i+48]}};
      word_saturations += 16'(overflows[i] && 16'(i) < count5);
    end
  end

  always_ff @(posedge clk_i) begin
    word_saturations_q <= word_saturations;
    if (valid5 && wide) begin
      for (int i = 0; i < Convolvers; i++) begin
        words_q[32*i+:32] <= !overflows[i] ? rounded5_q[49*i+:32] :
            rounded5_q[49*i+48] ? 32'h8000_0000 : 32'h7fff_ffff;
      end
    end
    valid6_q <= rst_ni && valid5;
    {count6_q, address6_q} <= {count5, address5};
  end

  // Wide results are twice as wide as the port. They never come in consecutive cycles.
  localparam logic [15:0] PortBytes = 16'(4 * HalfLanes);
  logic [15:0] bytes, rest_q;
  logic [31:0] rest_address_q;
  assign bytes = count6_q << (wide ? 2 : narrow ? 0 : 1);

  always_ff @(posedge clk_i) begin
    rest_q <= rst_ni && valid6_q && bytes > PortBytes ? bytes - PortBytes : '0;
    rest_address_q <= address6_q + 32'(PortBytes);
  end

  assign saturations_o = element_saturations | word_saturations_q;
  assign waddr_o = valid6_q ? address6_q : rest_address_q;
  assign wcount_o = !valid6_q ? rest_q : bytes > PortBytes ? PortBytes : bytes;
  assign wdata_o = !wide ? (32 * HalfLanes)'(elements) :
      valid6_q ? words_q[0+:32*HalfLanes] : words_q[32*HalfLanes+:32*HalfLanes];
endmodule
