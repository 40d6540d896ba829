// The normalisation unit. It copies the coefficients into every lane, and then reads one vector of
// Lanes channels a cycle: for each output vector, one for each tap and each channel of the span. It
// pauses if the polynomial takes longer than that.
module rvdla_normalisation #(
    parameter int Lanes = 8
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                              start_i,
    input  rvdla_spec::dla_normalise_t        command_i,
    input  logic                       [17:0] output_height_i,
    input  logic                       [17:0] output_width_i,
    output logic                              busy_o,

    output logic                table_re_o,
    output logic [        31:0] table_raddr_o,
    input  logic [        31:0] table_rdata_i,
    output logic                input_re_o,
    output logic [        31:0] input_raddr_o,
    input  logic [16*Lanes-1:0] input_rdata_i,
    output logic [        31:0] output_waddr_o,
    output logic [        15:0] output_wcount_o,
    output logic [16*Lanes-1:0] output_wdata_o,
    output logic [        15:0] saturations_o
);
  localparam logic [4:0] LastStage = 11;  // Plus the degree.

  rvdla_spec::dla_normalise_t command_q;
  logic [17:0] height_q, width_q, oy_q, ox_q;
  logic [15:0] copied_q, cycle_q, ky_q, kx_q, neighbour_q, channel_q;
  logic [31:0] row_address_q, pixel_address_q;
  logic [4:0] degree, flush_q;
  logic copying_q, issuing_q, pausing_q, unused_fields;

  assign degree = command_q.lrn.degree[4:0];
  assign unused_fields = ^command_q;
  assign busy_o = copying_q || issuing_q || flush_q != 0;
  assign table_re_o = copying_q;
  assign table_raddr_o = command_q.table_offset + 4 * 32'(copied_q);

  // A position in the padding before the input wraps round, and so is also beyond its end.
  logic [18:0] y, x;
  logic [17:0] first_channel;
  logic [15:0] channels_left, before_own;
  logic reads, copied, ends_span, ends_line, ends_reads, ends_vector, ends_pixel, ends_row;
  logic on_input, at_centre;
  assign y = 19'(oy_q) * 19'(command_q.window.stride_y) + 19'(ky_q) - 19'(command_q.window.pad_top);
  assign x = 19'(ox_q) * 19'(command_q.window.stride_x) + 19'(kx_q) -
      19'(command_q.window.pad_left);
  assign before_own = (command_q.lrn.span - 1'b1) >> 1;
  assign first_channel = 18'(channel_q) + 18'(neighbour_q) - 18'(before_own);
  assign channels_left = command_q.channels - channel_q;
  assign on_input = y < 19'(command_q.window.input_height) && x < 19'(command_q.window.input_width);
  assign at_centre = neighbour_q == before_own &&
      ky_q == (command_q.window.kernel_height - 1'b1) >> 1 &&
      kx_q == (command_q.window.kernel_width - 1'b1) >> 1;
  assign reads = issuing_q && !pausing_q;
  assign copied = copying_q && copied_q == command_q.lrn.coefficients - 1'b1;
  assign ends_span = neighbour_q == command_q.lrn.span - 1'b1;
  assign ends_line = ends_span && kx_q == command_q.window.kernel_width - 1'b1;
  assign ends_reads = ends_line && ky_q == command_q.window.kernel_height - 1'b1;
  assign ends_vector = issuing_q && (pausing_q || ends_reads) && cycle_q >= 16'(degree);
  assign ends_pixel = ends_vector && channels_left <= command_q.lanes;
  assign ends_row = ends_pixel && ox_q == width_q - 1'b1;

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      command_q <= command_i;
      height_q <= output_height_i;
      width_q <= output_width_i;
      {oy_q, ox_q, copied_q, cycle_q, ky_q, kx_q, neighbour_q, channel_q, pausing_q} <= '0;
      {row_address_q, pixel_address_q} <= '0;
    end else if (copying_q) begin
      copied_q <= copied_q + 1'b1;
    end else if (issuing_q) begin
      cycle_q   <= ends_vector ? '0 : cycle_q + 1'b1;
      pausing_q <= (pausing_q || ends_reads) && !ends_vector;
      if (reads) begin
        neighbour_q <= ends_span ? '0 : neighbour_q + 1'b1;
        if (ends_span) kx_q <= ends_line ? '0 : kx_q + 1'b1;
        if (ends_line) ky_q <= ends_reads ? '0 : ky_q + 1'b1;
      end
      if (ends_vector) channel_q <= ends_pixel ? '0 : channel_q + command_q.lanes;
      if (ends_pixel) begin
        ox_q <= ends_row ? '0 : ox_q + 1'b1;
        pixel_address_q <= ends_row ? '0 : pixel_address_q + command_q.output_.pixel_stride;
      end
      if (ends_row) begin
        oy_q <= oy_q + 1'b1;
        row_address_q <= row_address_q + command_q.output_.row_stride;
      end
      input_raddr_o <= command_q.input_.offset + 32'(y[15:0]) * command_q.input_.row_stride +
          32'(x[15:0]) * command_q.input_.pixel_stride + 2 * 32'($signed(first_channel));
    end
    if (!rst_ni) begin
      {copying_q, issuing_q, input_re_o, flush_q} <= '0;
    end else begin
      copying_q <= start_i || (copying_q && !copied);
      issuing_q <= copied || (issuing_q && !(ends_row && oy_q == height_q - 1'b1));
      input_re_o <= reads;
      flush_q <= issuing_q ? LastStage + degree : flush_q - 5'(flush_q != 0);
    end
  end

  logic data_valid, data_on_input, data_centre, data_first, first;
  logic [17:0] data_channel;
  assign first = cycle_q == 0;

  rvdla_delay #(.Width(21), .Stages(2)) u_to_data (
      .clk_i,
      .rst_ni,
      .valid_i(reads),
      .data_i ({on_input, at_centre, first, first_channel}),
      .valid_o(data_valid),
      .data_o ({data_on_input, data_centre, data_first, data_channel})
  );

  // How many elements a vector has, and where they go, at the stages that need to know.
  logic [47:0] place0, place7, place8_q, place9_q, place10_q;
  logic [7:1] last_q;
  logic [4:0] step_q;
  logic [9:0] table_waddr_q;
  logic table_we_q, add_q, first_q, fetch, evaluate_q, finishing_q, multiply_q, clamp_q, unused_valid;

  assign place0[47:32] = ends_pixel ? channels_left : command_q.lanes;
  assign place0[31:0] = command_q.output_.offset + row_address_q + pixel_address_q +
      2 * 32'(channel_q);
  assign fetch = last_q[7] || step_q != 0;

  rvdla_delay #(.Width(48), .Stages(7)) u_to_fetch (
      .clk_i,
      .rst_ni,
      .valid_i(ends_vector),
      .data_i (place0),
      .valid_o(unused_valid),
      .data_o (place7)
  );

  always_ff @(posedge clk_i) begin
    {table_we_q, table_waddr_q} <= {copying_q, copied_q[9:0]};
    {add_q, first_q} <= {data_valid, data_first};
    if (last_q[7]) place8_q <= place7;
    if (finishing_q) place9_q <= place8_q;
    if (multiply_q) place10_q <= place9_q;
    output_waddr_o <= place10_q[31:0];
    if (!rst_ni) begin
      {last_q, step_q, evaluate_q, finishing_q, multiply_q, clamp_q, output_wcount_o} <= '0;
    end else begin
      last_q <= {last_q[6:1], ends_vector};
      step_q <= fetch && step_q != degree ? step_q + 1'b1 : '0;
      evaluate_q <= fetch;
      finishing_q <= fetch && step_q == degree;
      {multiply_q, clamp_q} <= {finishing_q, multiply_q};
      output_wcount_o <= clamp_q ? 2 * place10_q[47:32] : '0;
    end
  end

  logic [49*Lanes-1:0] results;
  logic [Lanes-1:0] limited;

  for (genvar i = 0; i < Lanes; i++) begin : g_lane
    logic is_real;
    assign is_real = data_on_input && 18'(data_channel + 18'(i)) < 18'(command_q.channels);

    rvdla_normaliser u_normaliser (
        .clk_i,
        .lrn_i        (command_q.lrn),
        .table_we_i   (table_we_q),
        .table_waddr_i(table_waddr_q),
        .table_wdata_i(table_rdata_i),
        .read_i       (data_valid),
        .value_i      (is_real ? input_rdata_i[16*i+:16] : 16'd0),
        .centre_i     (data_centre),
        .add_i        (add_q),
        .first_i      (first_q),
        .last_i       (last_q[7:3]),
        .fetch_i      (fetch),
        .step_i       (step_q),
        .evaluate_i   (evaluate_q),
        .multiply_i   (multiply_q),
        .result_o     (results[49*i+:49]),
        .limited_o    (limited[i])
    );
  end

  rvdla_clamp #(
      .Lanes(Lanes)
  ) u_clamp (
      .clk_i,
      .valid_i     (clamp_q),
      .count_i     (place10_q[47:32]),
      .values_i    (results),
      .saturated_i (limited),
      .narrow_i    (1'b0),
      .zero_point_i(16'd0),
      .min_i       (command_q.output_min),
      .max_i       (command_q.output_max),
      .elements_o  (output_wdata_o),
      .saturations_o
  );
endmodule
