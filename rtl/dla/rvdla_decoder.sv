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
  localparam int WaitEngine = rvdla_spec::DLA_FLAG_WAIT_ENGINE;
  localparam int AddBias = rvdla_spec::DLA_FLAG_ADD_BIAS;
  localparam int AddSums = rvdla_spec::DLA_FLAG_ADD_SUMS;

  rvdla_spec::dla_move_t move;
  rvdla_spec::dla_convolve_t conv;
  rvdla_spec::dla_pool_t pool;
  assign move = command_i;
  assign conv = command_i;
  assign pool = command_i;

  logic is_load, is_store, is_conv, is_pool;
  assign is_load  = 32'(move.opcode) == rvdla_spec::DLA_OP_LOAD;
  assign is_store = 32'(move.opcode) == rvdla_spec::DLA_OP_STORE;
  assign is_conv  = 32'(move.opcode) == rvdla_spec::DLA_OP_CONVOLVE;
  assign is_pool  = 32'(move.opcode) == rvdla_spec::DLA_OP_POOL;

  logic [4:0] cycle_q;
  logic working, start, step;
  assign done_o = cycle_q == (is_conv || is_pool ? ComputationCycles : MoveCycles);
  assign working = enable_i && !done_o;
  assign start = working && cycle_q == 0;
  assign step = working && cycle_q < DividedAt;

  always_ff @(posedge clk_i) cycle_q <= enable_i ? cycle_q + 5'(working) : '0;

  // Both computations have their window and views in the same place.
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

  logic [31:0] input_channels_q, output_channels_q, reduction_q, output_steps_q;
  logic [35:0] pixels_q;
  logic [47:0] window_entries_q;
  logic [63:0] weight_lines_q;
  logic [67:0] sums_q;
  logic [65:0] move_end_q;

  always_ff @(posedge clk_i) begin
    if (working) begin
      input_channels_q <=
          is_pool ? 32'(pool.channels) : 32'(conv.groups) * 32'(conv.input_channels);
      output_channels_q <=
          is_pool ? 32'(pool.channels) : 32'(conv.groups) * 32'(conv.output_channels);
      pixels_q <= 36'(height) * 36'(width);
      reduction_q <= 32'(steps[15:0]) * 32'(steps[47:32]);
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
    height, width, steps[15:0], steps[31:16], steps[47:32], taps[15:0], window_entries_q[15:0]
  };

  logic keeps_sums;
  logic [3:0] input_cause, output_cause;
  assign keeps_sums = is_conv && 32'(conv.result) == rvdla_spec::DLA_RESULT_SUMS;

  rvdla_view_check #(
      .Capacity(InputBytes)
  ) u_input (
      .clk_i,
      .enable_i  (working),
      .view_i    (conv.input_),
      .height_i  (18'(conv.window.input_height)),
      .width_i   (18'(conv.window.input_width)),
      .channels_i(input_channels_q),
      .wide_i    (1'b0),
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
      .wide_i    (is_conv && 32'(conv.result) == rvdla_spec::DLA_RESULT_RAW32),
      .cause_o   (output_cause)
  );

  function automatic logic outside(logic [15:0] factor, int built);
    outside = factor == 0 || 32'(factor) > built;
  endfunction

  logic [31:0] capacity;
  always_comb begin
    case (32'(move.scratchpad))
      rvdla_spec::DLA_PAD_INPUT: capacity = InputBytes;
      rvdla_spec::DLA_PAD_WEIGHTS: capacity = WeightBytes;
      rvdla_spec::DLA_PAD_CHANNEL: capacity = ChannelBytes;
      default: capacity = OutputBytes;
    endcase
  end

  logic unsupported, bad_shape, bad_folding, bad_range, adds_bias;
  logic [34:0] bias_end;
  assign bias_end = 35'(conv.bias_offset) + {1'b0, output_channels_q, 2'b0};
  assign adds_bias = is_conv && (32'(conv.flags) & AddBias) != 0;

  always_comb begin
    unsupported = 32'(conv.element_type) != rvdla_spec::TYPE_FX16;
    bad_shape = !y_has_outputs || !x_has_outputs;
    bad_folding = 1'b0;
    bad_range = 1'b0;
    if (is_conv) begin
      unsupported = unsupported || (32'(conv.flags) & ~(WaitEngine | AddBias | AddSums)) != 0 ||
          conv.reserved != 0 || 32'(conv.result) > rvdla_spec::DLA_RESULT_SUMS || conv.shift > 47 ||
          conv.input_zero_point != 0 || conv.output_zero_point != 0;
      bad_shape = bad_shape || conv.groups == 0 || conv.input_channels == 0 ||
          conv.output_channels == 0 || $signed(conv.output_min) > $signed(conv.output_max);
      bad_folding = outside(conv.workers, Workers) || outside(conv.convolvers, Convolvers) ||
          outside(conv.multipliers, Multipliers);
      bad_range = 65'(conv.weight_line) + 65'(weight_lines_q) > 65'(WeightLines) ||
          ((keeps_sums || (32'(conv.flags) & AddSums) != 0) &&
           69'(conv.sum_index) + 69'(sums_q) > 69'(SumEntries));
    end else if (is_pool) begin
      unsupported = unsupported || (32'(pool.flags) & ~WaitEngine) != 0 || pool.reserved != 0 ||
          32'(pool.kind) > rvdla_spec::POOL_AVERAGE || pool.window.dilation_y != 1 ||
          pool.window.dilation_x != 1;
      bad_shape = bad_shape || !y_never_empty || !x_never_empty || pool.channels == 0 ||
          $signed(pool.output_min) > $signed(pool.output_max);
      bad_folding = outside(pool.lanes, PoolLanes);
    end else begin
      unsupported = (32'(move.flags) & ~WaitEngine) != 0 || move.reserved != 0 ||
          32'(move.region) >= rvdla_spec::DLA_REGION_COUNT ||
          32'(move.scratchpad) > rvdla_spec::DLA_PAD_OUTPUT ||
          is_store != (32'(move.scratchpad) == rvdla_spec::DLA_PAD_OUTPUT);
      bad_shape = move.run_bytes == 0 || move.rows == 0 || move.planes == 0;
      bad_range = move_end_q > 66'(capacity);
    end
  end

  always_ff @(posedge clk_i) begin
    if (working) begin
      if (!(is_load || is_store || is_conv || is_pool)) begin
        cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_OPCODE);
      end else if (unsupported) cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_UNSUPPORTED);
      else if (bad_shape) cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_SHAPE);
      else if (bad_folding) cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_FOLDING);
      else if (is_conv && window_entries_q > 48'(WindowEntries) / 2) begin
        cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_WINDOW);
      end else if ((is_conv || is_pool) && input_cause != 0) cause_o <= input_cause;
      else if ((is_conv || is_pool) && output_cause != 0) cause_o <= output_cause;
      else if (bad_range) cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_RANGE);
      else if (adds_bias && conv.bias_offset[1:0] != 0) begin
        cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_ALIGNMENT);
      end else if (adds_bias && bias_end > 35'(ChannelBytes)) begin
        cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_RANGE);
      end else cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_NONE);
    end
  end

  // Each record is a view of the same bits, so fields that one skips are checked through another.
  logic unused_fields;
  assign unused_fields = ^{move, conv, pool};
endmodule
