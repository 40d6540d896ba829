`include "rvdla_assert.svh"

// Checks a command, and works out the geometry of a computation.
//
// Interface: the command holds still while enable_i is high. cause_o and geometry_o are valid with
// done_o. Of several faults, cause_o gives the one that models/dla/validation.cpp finds first.
// Timing: done_o rises MoveCycles after enable_i for a move or an unknown opcode, and
// ComputationCycles after it for a computation. It holds until enable_i falls.
module rvdla_decoder #(
    parameter int Workers = 8,
    parameter int Convolvers = 8,
    parameter int Multipliers = 4,
    parameter int PoolLanes = 8,
    parameter int InputBytes = 32768,
    parameter int WeightLines = 128,
    parameter int WeightBytes = 65536,
    parameter int ChannelBytes = 4096,
    parameter int OutputBytes = 16384,
    parameter int SumEntries = 2048,
    parameter int WindowEntries = 256
) (
    input  logic                                       clk_i,
    input  logic                                       rst_ni,
    input  logic                                       enable_i,
    input  logic [8*rvdla_spec::DLA_COMMAND_BYTES-1:0] command_i,
    output logic                                       done_o,
    output rvdla_spec::dla_error_cause_e               cause_o,
    output rvdla_dla_pkg::geometry_t                   geometry_o
);
  // Cycle 0 starts the dividers, 1 to 18 step them, and the checks then take four stages.
  localparam logic [4:0] MoveCycles = 2;
  localparam logic [4:0] DividedAt = 19;
  localparam logic [4:0] ComputationCycles = 23;

  // Each record is a view of the same bits.
  rvdla_spec::dla_move_t move;
  rvdla_spec::dla_convolve_t conv;
  rvdla_spec::dla_normalise_t norm;
  rvdla_spec::dla_add_t add;
  logic unused_fields;
  assign move = command_i;
  assign conv = command_i;
  assign norm = command_i;
  assign add = command_i;
  assign unused_fields = ^{move, conv, norm, add};

  logic is_move, is_conv, is_pool, is_norm, is_add, has_window, narrow, depthwise, is_packed;
  assign is_move = 32'(move.opcode) == rvdla_spec::DLA_OP_LOAD ||
      32'(move.opcode) == rvdla_spec::DLA_OP_STORE;
  assign is_conv = 32'(move.opcode) == rvdla_spec::DLA_OP_CONVOLVE;
  assign is_pool = 32'(move.opcode) == rvdla_spec::DLA_OP_POOL;
  assign is_norm = 32'(move.opcode) == rvdla_spec::DLA_OP_NORMALISE;
  assign is_add = 32'(move.opcode) == rvdla_spec::DLA_OP_ADD;
  assign has_window = is_conv || is_pool || is_norm;
  assign narrow = 32'(conv.element_type) == rvdla_spec::TYPE_SA8;
  assign depthwise = (32'(conv.flags) & rvdla_spec::DLA_FLAG_DEPTHWISE) != 0;
  assign is_packed = conv.packed_steps != 0;

  logic [4:0] cycle_q;
  logic working, start, step;
  assign done_o = cycle_q == (has_window || is_add ? ComputationCycles : MoveCycles);
  assign working = enable_i && !done_o;
  assign start = working && cycle_q == 0;
  assign step = working && cycle_q < DividedAt;

  always_ff @(posedge clk_i) begin
    if (!rst_ni || !enable_i) cycle_q <= '0;
    else if (working) cycle_q <= cycle_q + 1'b1;
  end

  // Commands that have a window have it, and their views, in the same place.
  logic [17:0] height, width;
  logic y_has_outputs, x_has_outputs, y_never_empty, x_never_empty;

  rvdla_axis u_y (
      .clk_i,
      .start_i      (start),
      .step_i       (step),
      .input_i      (conv.window.input_height),
      .kernel_i     (conv.window.kernel_height),
      .stride_i     (conv.window.stride_y),
      .dilation_i   (conv.window.dilation_y),
      .pad_before_i (conv.window.pad_top),
      .pad_after_i  (conv.window.pad_bottom),
      .outputs_o    (height),
      .has_outputs_o(y_has_outputs),
      .never_empty_o(y_never_empty)
  );

  rvdla_axis u_x (
      .clk_i,
      .start_i      (start),
      .step_i       (step),
      .input_i      (conv.window.input_width),
      .kernel_i     (conv.window.kernel_width),
      .stride_i     (conv.window.stride_x),
      .dilation_i   (conv.window.dilation_x),
      .pad_before_i (conv.window.pad_left),
      .pad_after_i  (conv.window.pad_right),
      .outputs_o    (width),
      .has_outputs_o(x_has_outputs),
      .never_empty_o(x_never_empty)
  );

  // Steps along the array's three axes.
  logic [31:0] taps;
  logic [15:0] input_steps, output_steps, tap_steps;
  assign taps = 32'(conv.window.kernel_height) * 32'(conv.window.kernel_width);

  rvdla_steps u_input_steps (
      .clk_i,
      .start_i (start),
      .step_i  (step),
      .total_i (conv.input_channels),
      .factor_i(conv.workers),
      .steps_o (input_steps)
  );

  rvdla_steps u_output_steps (
      .clk_i,
      .start_i (start),
      .step_i  (step),
      .total_i (conv.output_channels),
      .factor_i(conv.convolvers),
      .steps_o (output_steps)
  );

  rvdla_steps u_tap_steps (
      .clk_i,
      .start_i (start),
      .step_i  (step),
      .total_i (taps[15:0]),
      .factor_i(conv.multipliers),
      .steps_o (tap_steps)
  );

  // Products, each a cycle behind its factors. They are too wide for any command to overflow them.
  logic [31:0] input_channels_q, output_channels_q, output_steps_q;
  logic [31:0] reduction_q;  // Lines of weights for one output step.
  logic [31:0] packed_room_q;  // Vectors that the lines of a packed output step could take.
  logic [35:0] pixels_q;
  logic [47:0] window_entries_q, squares_q;
  logic [63:0] weight_lines_q;
  logic [67:0] sums_q;
  logic [65:0] move_end_q;
  logic [15:0] slide_columns, slide_taps_q, slide_entries_q;
  logic windows_overlap;

  assign windows_overlap =
      conv.window.dilation_x == 1 && conv.window.stride_x < conv.window.kernel_width;
  assign slide_columns = windows_overlap ? conv.window.stride_x : conv.window.kernel_width;

  always_ff @(posedge clk_i) begin
    if (working) begin
      input_channels_q <=
          is_conv ? 32'(conv.groups) * 32'(conv.input_channels) : 32'(norm.channels);
      output_channels_q <=
          is_conv ? 32'(conv.groups) * 32'(conv.output_channels) : 32'(norm.channels);
      pixels_q <= 36'(height) * 36'(width);
      if (is_packed) reduction_q <= 32'(conv.packed_steps);
      else if (depthwise) reduction_q <= 32'(tap_steps);
      else reduction_q <= 32'(tap_steps) * 32'(input_steps);
      packed_room_q <= 32'(conv.packed_steps) * 32'(conv.multipliers);
      squares_q <= 48'(taps) * 48'(norm.lrn.span);
      slide_taps_q <= slide_columns * conv.window.kernel_height;
      slide_entries_q <= slide_taps_q * input_steps;
      output_steps_q <= 32'(conv.groups) * 32'(output_steps);
      window_entries_q <= 48'(taps) * 48'(input_steps);
      weight_lines_q <= 64'(reduction_q) * 64'(output_steps_q);
      sums_q <= 68'(pixels_q) * 68'(output_channels_q);
      move_end_q <= 66'(32'(move.planes - 1)) * 66'(move.scratchpad_plane_stride) +
          66'(32'(move.rows - 1)) * 66'(move.scratchpad_row_stride) + 66'(move.run_bytes) +
          66'(move.scratchpad_offset);
    end
  end

  assign geometry_o.output_height = height;
  assign geometry_o.output_width = width;
  assign geometry_o.input_steps = input_steps;
  assign geometry_o.output_steps = output_steps;
  assign geometry_o.tap_steps = is_packed ? conv.packed_steps : tap_steps;
  assign geometry_o.taps = is_packed ? window_entries_q[15:0] : taps[15:0];
  assign geometry_o.window_entries = window_entries_q[15:0];
  assign geometry_o.slide_columns = slide_columns;
  assign geometry_o.slide_entries = slide_entries_q;

  logic keeps_sums, wide;
  rvdla_spec::dla_error_cause_e input_cause, output_cause;
  assign keeps_sums = is_conv && 32'(conv.result) == rvdla_spec::DLA_RESULT_SUMS;
  assign wide = is_conv && (32'(conv.result) == rvdla_spec::DLA_RESULT_RAW32 ||
                            32'(conv.result) == rvdla_spec::DLA_RESULT_LOW32);

  rvdla_view_check #(
      .Capacity(InputBytes)
  ) u_input (
      .clk_i,
      .enable_i  (working),
      .view_i    (conv.input_),
      .height_i  (18'(conv.window.input_height)),
      .width_i   (18'(conv.window.input_width)),
      .channels_i(input_channels_q),
      .size_i    ({1'b0, !narrow}),
      .cause_o   (input_cause)
  );

  rvdla_view_check #(
      .Capacity(OutputBytes)
  ) u_output (
      .clk_i,
      .enable_i  (working),
      .view_i    (conv.output_),
      .height_i  (keeps_sums ? 18'd0 : height),
      .width_i   (width),
      .channels_i(output_channels_q),
      .size_i    (wide ? 2'd2 : {1'b0, !narrow}),
      .cause_o   (output_cause)
  );

  logic unsupported, bad_sizes, bad_folding;

  rvdla_field_check #(
      .Workers    (Workers),
      .Convolvers (Convolvers),
      .Multipliers(Multipliers),
      .PoolLanes  (PoolLanes)
  ) u_fields (
      .command_i,
      .unsupported_o(unsupported),
      .bad_shape_o  (bad_sizes),
      .bad_folding_o(bad_folding)
  );

  logic [31:0] capacity;
  always_comb begin
    case (32'(move.scratchpad))
      rvdla_spec::DLA_PAD_INPUT: capacity = InputBytes;
      rvdla_spec::DLA_PAD_WEIGHTS: capacity = WeightBytes;
      rvdla_spec::DLA_PAD_CHANNEL: capacity = ChannelBytes;
      default: capacity = OutputBytes;
    endcase
  end

  // What the command reads of the channel scratchpad.
  logic adds_bias, rescales, uses_records;
  logic [31:0] records_offset, records;
  logic [36:0] records_end;
  assign adds_bias = (32'(conv.flags) & rvdla_spec::DLA_FLAG_ADD_BIAS) != 0;
  assign rescales = narrow && 32'(conv.result) == rvdla_spec::DLA_RESULT_ELEMENTS;
  assign uses_records = is_norm || (is_conv && (adds_bias || rescales));
  assign records_offset = is_norm ? norm.table_offset : conv.bias_offset;
  assign records = is_norm ? 32'(norm.lrn.coefficients) : output_channels_q;
  assign records_end = 37'(records_offset) + 37'(records) * (narrow ? 37'd12 : 37'd4);

  logic bad_shape, bad_packing, bad_range, misaligned, uses_sums;
  logic [33:0] add_bytes;
  assign add_bytes = 34'(add.elements) << !narrow;
  assign bad_shape = bad_sizes || (has_window && !(y_has_outputs && x_has_outputs)) ||
      (is_pool && !(y_never_empty && x_never_empty)) || (is_norm && squares_q > 48'hffff);
  // packed_steps must be just enough: its lines may leave less than one line's room unused.
  assign bad_packing = is_conv && is_packed &&
      packed_room_q - window_entries_q[31:0] >= 32'(conv.multipliers);
  assign uses_sums = keeps_sums || (32'(conv.flags) & rvdla_spec::DLA_FLAG_ADD_SUMS) != 0;
  assign misaligned = (uses_records && records_offset[1:0] != 0) ||
      (is_add && !narrow && (add.first_offset[0] || add.second_offset[0] || add.output_offset[0]));

  always_comb begin
    if (is_conv) begin
      bad_range = 65'(conv.weight_line) + 65'(weight_lines_q) > 65'(WeightLines) ||
          (uses_sums && 69'(conv.sum_index) + 69'(sums_q) > 69'(SumEntries));
    end else if (is_add) begin
      bad_range = 34'(add.first_offset) + add_bytes > 34'(InputBytes) ||
          34'(add.second_offset) + add_bytes > 34'(InputBytes) ||
          34'(add.output_offset) + add_bytes > 34'(OutputBytes);
    end else begin
      bad_range = is_move && move_end_q > 66'(capacity);
    end
  end

  rvdla_spec::dla_error_cause_e cause_d;
  logic bad_opcode, bad_window, bad_input, bad_output, bad_records;
  assign bad_opcode = !(is_move || has_window || is_add);
  assign bad_window = is_conv && window_entries_q > 48'(WindowEntries) / 2;
  assign bad_input = has_window && input_cause != rvdla_spec::DLA_ERROR_CAUSE_NONE;
  assign bad_output = has_window && output_cause != rvdla_spec::DLA_ERROR_CAUSE_NONE;
  assign bad_records = uses_records && records_end > 37'(ChannelBytes);

  always_comb begin
    if (bad_opcode) cause_d = rvdla_spec::DLA_ERROR_CAUSE_OPCODE;
    else if (unsupported) cause_d = rvdla_spec::DLA_ERROR_CAUSE_UNSUPPORTED;
    else if (bad_shape) cause_d = rvdla_spec::DLA_ERROR_CAUSE_SHAPE;
    else if (bad_folding) cause_d = rvdla_spec::DLA_ERROR_CAUSE_FOLDING;
    else if (bad_window) cause_d = rvdla_spec::DLA_ERROR_CAUSE_WINDOW;
    else if (bad_packing) cause_d = rvdla_spec::DLA_ERROR_CAUSE_FOLDING;
    else if (bad_input) cause_d = input_cause;
    else if (bad_output) cause_d = output_cause;
    else if (bad_range) cause_d = rvdla_spec::DLA_ERROR_CAUSE_RANGE;
    else if (misaligned) cause_d = rvdla_spec::DLA_ERROR_CAUSE_ALIGNMENT;
    else if (bad_records) cause_d = rvdla_spec::DLA_ERROR_CAUSE_RANGE;
    else cause_d = rvdla_spec::DLA_ERROR_CAUSE_NONE;
  end

  always_ff @(posedge clk_i) if (working) cause_o <= cause_d;

  `RVDLA_ASSERT(CommandHolds, enable_i |=> !enable_i || $stable(command_i))
  `RVDLA_ASSERT(VerdictHolds, enable_i && done_o |=> !enable_i || (done_o && $stable(cause_o)))
  // No stage of the checks may still be under way when a command is accepted.
  `RVDLA_ASSERT(ChecksHaveSettled,
                enable_i && done_o && cause_o == rvdla_spec::DLA_ERROR_CAUSE_NONE |->
                cause_d == cause_o)
endmodule
