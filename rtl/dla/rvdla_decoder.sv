// Checks a command, and works out the geometry of a computation. The command holds still while
// enable_i is high; done_o rises after 2 cycles for a move and 23 for a computation, and then
// holds.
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
    input  logic                                       enable_i,
    input  logic [8*rvdla_spec::DLA_COMMAND_BYTES-1:0] command_i,
    output logic                                       done_o,
    output logic [                                3:0] cause_o,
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

  always_ff @(posedge clk_i) cycle_q <= enable_i ? cycle_q + 5'(working) : '0;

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

  // Steps along the array's axes: ceil(n / factor) = (n - 1) / factor + 1.
  logic [31:0] taps;
  logic [47:0] totals, factors, steps;
  assign taps = 32'(conv.window.kernel_height) * 32'(conv.window.kernel_width);
  assign totals = {taps[15:0], conv.output_channels, conv.input_channels};
  assign factors = {conv.multipliers, conv.convolvers, conv.workers};

  for (genvar axis = 0; axis < 3; axis++) begin : g_steps
    logic [17:0] last;
    rvdla_divider u_divider (
        .clk_i,
        .start_i   (start),
        .step_i    (step),
        .dividend_i(18'(totals[16*axis+:16]) - 1'b1),
        .divisor_i (factors[16*axis+:16]),
        .quotient_o(last)
    );
    assign steps[16*axis+:16] = 16'(last + 1'b1);
  end

  logic [31:0] input_channels_q, output_channels_q, reduction_q, output_steps_q, packed_room_q;
  logic [35:0] pixels_q;
  logic [47:0] window_entries_q, squares_q;
  logic [63:0] weight_lines_q;
  logic [67:0] sums_q;
  logic [65:0] move_end_q;
  logic [15:0] slide_columns, slide_taps_q, slide_entries_q;

  assign slide_columns =
      conv.window.dilation_x == 1 && conv.window.stride_x < conv.window.kernel_width ?
      conv.window.stride_x : conv.window.kernel_width;

  always_ff @(posedge clk_i) begin
    if (working) begin
      input_channels_q <=
          is_conv ? 32'(conv.groups) * 32'(conv.input_channels) : 32'(norm.channels);
      output_channels_q <=
          is_conv ? 32'(conv.groups) * 32'(conv.output_channels) : 32'(norm.channels);
      pixels_q <= 36'(height) * 36'(width);
      reduction_q <= is_packed ? 32'(conv.packed_steps) :
          32'(steps[47:32]) * (depthwise ? 32'd1 : 32'(steps[15:0]));
      packed_room_q <= 32'(conv.packed_steps) * 32'(conv.multipliers);
      squares_q <= 48'(taps) * 48'(norm.lrn.span);
      slide_taps_q <= slide_columns * conv.window.kernel_height;
      slide_entries_q <= slide_taps_q * steps[15:0];
      output_steps_q <= 32'(conv.groups) * 32'(steps[31:16]);
      window_entries_q <= 48'(taps) * 48'(steps[15:0]);
      weight_lines_q <= 64'(reduction_q) * 64'(output_steps_q);
      sums_q <= 68'(pixels_q) * 68'(output_channels_q);
      move_end_q <= 66'(32'(move.planes - 1)) * 66'(move.scratchpad_plane_stride) +
          66'(32'(move.rows - 1)) * 66'(move.scratchpad_row_stride) + 66'(move.run_bytes) +
          66'(move.scratchpad_offset);
    end
  end

  assign geometry_o = {
    height,
    width,
    steps[15:0],
    steps[31:16],
    is_packed ? conv.packed_steps : steps[47:32],
    is_packed ? window_entries_q[15:0] : taps[15:0],
    window_entries_q[15:0],
    slide_columns,
    slide_entries_q
  };

  logic keeps_sums, wide;
  logic [3:0] input_cause, output_cause;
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
  logic uses_records;
  logic [31:0] records_offset;
  logic [36:0] records_end;
  assign uses_records = is_norm || (is_conv && (
      (32'(conv.flags) & rvdla_spec::DLA_FLAG_ADD_BIAS) != 0 ||
      (narrow && 32'(conv.result) == rvdla_spec::DLA_RESULT_ELEMENTS)));
  assign records_offset = is_norm ? norm.table_offset : conv.bias_offset;
  assign records_end = 37'(records_offset) +
      (is_norm ? 37'(norm.lrn.coefficients) : 37'(output_channels_q)) * (narrow ? 37'd12 : 37'd4);

  logic bad_shape, bad_packing, bad_range, misaligned;
  logic [33:0] add_bytes;
  assign add_bytes = 34'(add.elements) << !narrow;
  assign bad_shape = bad_sizes || (has_window && !(y_has_outputs && x_has_outputs)) ||
      (is_pool && !(y_never_empty && x_never_empty)) || (is_norm && squares_q > 48'hffff);
  assign bad_packing = is_conv && is_packed &&
      packed_room_q - window_entries_q[31:0] >= 32'(conv.multipliers);
  assign misaligned = (uses_records && records_offset[1:0] != 0) ||
      (is_add && !narrow && (add.first_offset[0] || add.second_offset[0] || add.output_offset[0]));

  always_comb begin
    if (is_conv) begin
      bad_range = 65'(conv.weight_line) + 65'(weight_lines_q) > 65'(WeightLines) ||
          ((keeps_sums || (32'(conv.flags) & rvdla_spec::DLA_FLAG_ADD_SUMS) != 0) &&
           69'(conv.sum_index) + 69'(sums_q) > 69'(SumEntries));
    end else if (is_add) begin
      bad_range = 34'(add.first_offset) + add_bytes > 34'(InputBytes) ||
          34'(add.second_offset) + add_bytes > 34'(InputBytes) ||
          34'(add.output_offset) + add_bytes > 34'(OutputBytes);
    end else begin
      bad_range = is_move && move_end_q > 66'(capacity);
    end
  end

  always_ff @(posedge clk_i) begin
    if (working) begin
      if (!(is_move || has_window || is_add)) cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_OPCODE);
      else if (unsupported) cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_UNSUPPORTED);
      else if (bad_shape) cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_SHAPE);
      else if (bad_folding) cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_FOLDING);
      else if (is_conv && window_entries_q > 48'(WindowEntries) / 2) begin
        cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_WINDOW);
      end else if (bad_packing) cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_FOLDING);
      else if (has_window && input_cause != 0) cause_o <= input_cause;
      else if (has_window && output_cause != 0) cause_o <= output_cause;
      else if (bad_range) cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_RANGE);
      else if (misaligned) cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_ALIGNMENT);
      else if (uses_records && records_end > 37'(ChannelBytes)) begin
        cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_RANGE);
      end else cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_NONE);
    end
  end
endmodule
