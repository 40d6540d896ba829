`include "rvdla_assert.svh"

// The unit for local response normalisation. Each lane is an rvdla_normaliser.
//
// Interface: start_i takes a command that the decoder has passed, while busy_o is low. The unit
// then reads the input scratchpad and writes the output scratchpad, neither of which can stall it.
// Timing: it first copies the coefficients from the channel scratchpad into every lane, one a
// cycle. Then, for each vector of Lanes outputs, it takes a cycle to read each tap for each channel
// of the span. It pauses if the polynomial, at degree + 1 cycles, takes longer than that.
//
//   Idle -> Copy -> Read <-> Pause, and from either of those back to Idle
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

  typedef enum logic [1:0] {
    Idle,
    Copy,
    Read,
    Pause
  } state_e;

  state_e state_d, state_q;
  rvdla_spec::dla_normalise_t command_q;
  // The loops, innermost first: neighbouring channels, kx, ky, channels, ox, oy.
  logic [17:0] height_q, width_q, oy_q, ox_q;
  logic [15:0] ky_q, kx_q, neighbour_q, channel_q;
  logic [15:0] copied_q;  // Coefficients.
  logic [15:0] cycle_q;  // Of this vector.
  logic [31:0] row_address_q, pixel_address_q;
  logic [4:0] degree;
  logic [4:0] flush_q;  // Cycles until the last vector that was issued has left the pipeline.
  logic reads, issuing, unused_fields;

  assign degree = command_q.lrn.degree[4:0];
  assign unused_fields = ^command_q;
  assign reads = state_q == Read;
  assign issuing = state_q == Read || state_q == Pause;
  assign busy_o = state_q != Idle || flush_q != 0;
  assign table_re_o = state_q == Copy;
  assign table_raddr_o = command_q.table_offset + 4 * 32'(copied_q);

  // A position in the padding before the input wraps round, and so is also beyond its end.
  logic [18:0] y, x;
  logic [17:0] first_channel;
  logic [15:0] channels_left, before_own;
  logic ends_span, ends_line, ends_reads, ends_vector, ends_pixel, ends_row, ends_all;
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
  assign ends_span = neighbour_q == command_q.lrn.span - 1'b1;
  assign ends_line = ends_span && kx_q == command_q.window.kernel_width - 1'b1;
  assign ends_reads = ends_line && ky_q == command_q.window.kernel_height - 1'b1;
  assign ends_vector = (state_q == Pause || (reads && ends_reads)) && cycle_q >= 16'(degree);
  assign ends_pixel = ends_vector && channels_left <= command_q.lanes;
  assign ends_row = ends_pixel && ox_q == width_q - 1'b1;
  assign ends_all = ends_row && oy_q == height_q - 1'b1;

  always_comb begin
    state_d = state_q;
    case (state_q)
      Idle: if (start_i) state_d = Copy;
      Copy: if (copied_q == command_q.lrn.coefficients - 1'b1) state_d = Read;
      default: begin  // Read and Pause.
        if (ends_all) state_d = Idle;
        else if (ends_vector) state_d = Read;
        else if (ends_reads) state_d = Pause;
      end
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      command_q <= command_i;
      height_q <= output_height_i;
      width_q <= output_width_i;
      {oy_q, ox_q, copied_q, cycle_q, ky_q, kx_q, neighbour_q, channel_q} <= '0;
      {row_address_q, pixel_address_q} <= '0;
    end else if (state_q == Copy) begin
      copied_q <= copied_q + 1'b1;
    end else if (issuing) begin
      cycle_q <= ends_vector ? '0 : cycle_q + 1'b1;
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
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      state_q <= Idle;
      input_re_o <= 1'b0;
      flush_q <= '0;
    end else begin
      state_q <= state_d;
      input_re_o <= reads;
      if (issuing) flush_q <= LastStage + degree;
      else if (flush_q != 0) flush_q <= flush_q - 1'b1;
    end
  end

  // What the lanes need to know of a read, when its data arrive.

  typedef struct packed {
    logic        on_input;  // And not in the padding.
    logic        centre;    // It has the elements that are to be scaled.
    logic        first;     // Of a sum.
    logic [17:0] channel;   // Of the first lane.
  } read_t;

  read_t issued_read, data;
  logic data_valid;
  assign issued_read.on_input = on_input;
  assign issued_read.centre = at_centre;
  assign issued_read.first = cycle_q == 0;
  assign issued_read.channel = first_channel;

  rvdla_delay #(
      .Width ($bits(issued_read)),
      .Stages(2)
  ) u_to_data (
      .clk_i,
      .rst_ni,
      .valid_i(reads),
      .data_i (issued_read),
      .valid_o(data_valid),
      .data_o (data)
  );

  // The control of the lanes' stages. A vector's destination goes along with it.

  rvdla_dla_pkg::destination_t issued, at_fetch, at_evaluate_q, at_multiply_q, at_clamp_q;
  logic [7:1] last_q;  // The stages that have the last cycle of a vector.
  logic [4:0] step_q;  // Of Horner's rule.
  logic [9:0] table_waddr_q;
  logic table_we_q, add_q, first_q, fetch, evaluate_q, finishing_q, multiply_q, clamp_q;
  logic unused_valid;

  assign issued.count = ends_pixel ? channels_left : command_q.lanes;
  assign issued.address =
      command_q.output_.offset + row_address_q + pixel_address_q + 2 * 32'(channel_q);
  assign fetch = last_q[7] || step_q != 0;

  rvdla_delay #(
      .Width ($bits(issued)),
      .Stages(7)
  ) u_to_fetch (
      .clk_i,
      .rst_ni,
      .valid_i(ends_vector),
      .data_i (issued),
      .valid_o(unused_valid),
      .data_o (at_fetch)
  );

  always_ff @(posedge clk_i) begin
    table_we_q <= table_re_o;
    table_waddr_q <= copied_q[9:0];
    add_q <= data_valid;
    first_q <= data.first;
    if (last_q[7]) at_evaluate_q <= at_fetch;
    if (finishing_q) at_multiply_q <= at_evaluate_q;
    if (multiply_q) at_clamp_q <= at_multiply_q;
    output_waddr_o <= at_clamp_q.address;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      last_q <= '0;
      step_q <= '0;
      evaluate_q <= 1'b0;
      finishing_q <= 1'b0;
      multiply_q <= 1'b0;
      clamp_q <= 1'b0;
      output_wcount_o <= '0;
    end else begin
      last_q <= {last_q[6:1], ends_vector};
      step_q <= fetch && step_q != degree ? step_q + 1'b1 : '0;
      evaluate_q <= fetch;
      finishing_q <= fetch && step_q == degree;
      multiply_q <= finishing_q;
      clamp_q <= multiply_q;
      output_wcount_o <= clamp_q ? 2 * at_clamp_q.count : '0;
    end
  end

  logic [49*Lanes-1:0] results;
  logic [Lanes-1:0] limited;

  for (genvar i = 0; i < Lanes; i++) begin : g_lane
    logic is_real;
    assign is_real = data.on_input && 18'(data.channel + 18'(i)) < 18'(command_q.channels);

    rvdla_normaliser u_normaliser (
        .clk_i,
        .lrn_i        (command_q.lrn),
        .table_we_i   (table_we_q),
        .table_waddr_i(table_waddr_q),
        .table_wdata_i(table_rdata_i),
        .read_i       (data_valid),
        .value_i      (is_real ? input_rdata_i[16*i+:16] : 16'd0),
        .centre_i     (data.centre),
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
      .count_i     (at_clamp_q.count),
      .values_i    (results),
      .saturated_i (limited),
      .narrow_i    (1'b0),
      .zero_point_i(16'd0),
      .min_i       (command_q.output_min),
      .max_i       (command_q.output_max),
      .elements_o  (output_wdata_o),
      .saturations_o
  );

  `RVDLA_ASSERT(StartsWhenIdle, start_i |-> !busy_o)
  `RVDLA_ASSERT(CopyIsWithinTable, state_q == Copy |-> copied_q < command_q.lrn.coefficients)
  `RVDLA_ASSERT(PauseIsForPolynomial, state_q == Pause |-> cycle_q <= 16'(degree))
  `RVDLA_ASSERT(OnePolynomialAtOnce, last_q[7] |-> step_q == 0)
  `RVDLA_ASSERT(PipelineEmpties, !busy_o |-> last_q == 0 && !fetch && !multiply_q && !clamp_q)
endmodule
