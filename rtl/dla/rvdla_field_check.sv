// The checks of a command that need no arithmetic: flags, types, reserved bytes and folding
// factors.
//
// Interface: an opcode that is no computation is checked as a move.
// Timing: combinational.
module rvdla_field_check #(
    parameter int Workers = 8,
    parameter int Convolvers = 8,
    parameter int Multipliers = 4,
    parameter int PoolLanes = 8
) (
    input  logic [8*rvdla_spec::DLA_COMMAND_BYTES-1:0] command_i,
    output logic                                       unsupported_o,
    output logic                                       bad_shape_o,
    output logic                                       bad_folding_o
);
  localparam int WaitEngine = rvdla_spec::DLA_FLAG_WAIT_ENGINE;
  localparam int ConvolutionFlags = WaitEngine | rvdla_spec::DLA_FLAG_ADD_BIAS |
      rvdla_spec::DLA_FLAG_ADD_SUMS | rvdla_spec::DLA_FLAG_DEPTHWISE;

  // Each record is a view of the same bits, so fields that one skips are checked through another.
  rvdla_spec::dla_move_t move;
  rvdla_spec::dla_convolve_t conv;
  rvdla_spec::dla_pool_t pool;
  rvdla_spec::dla_normalise_t norm;
  rvdla_spec::dla_add_t add;
  logic unused_fields;
  assign move = command_i;
  assign conv = command_i;
  assign pool = command_i;
  assign norm = command_i;
  assign add = command_i;
  assign unused_fields = ^{move, conv, pool, norm, add};

  logic narrow, bad_type, bad_flags, depthwise, dilated;
  assign narrow = 32'(conv.element_type) == rvdla_spec::TYPE_SA8;
  assign bad_type = !narrow && 32'(conv.element_type) != rvdla_spec::TYPE_FX16;
  assign bad_flags = (32'(move.flags) & ~WaitEngine) != 0;
  assign depthwise = (32'(conv.flags) & rvdla_spec::DLA_FLAG_DEPTHWISE) != 0;
  assign dilated = pool.window.dilation_y != 1 || pool.window.dilation_x != 1;

  // Not from 1 to `most`.
  function automatic logic outside(logic [15:0] value, int most);
    outside = value == 0 || 32'(value) > most;
  endfunction

  function automatic logic bad_bound(logic signed [15:0] value, logic is_byte);
    bad_bound = is_byte && (value < -16'sd128 || value > 16'sd127);
  endfunction

  // Only sa8 has zero points.
  function automatic logic bad_zero(logic [15:0] value, logic is_byte);
    bad_zero = is_byte ? bad_bound(value, 1'b1) : value != 0;
  endfunction

  always_comb begin
    case (32'(move.opcode))
      rvdla_spec::DLA_OP_CONVOLVE: begin
        unsupported_o = bad_type || (32'(conv.flags) & ~ConvolutionFlags) != 0 ||
            conv.reserved != 0 || 32'(conv.result) > rvdla_spec::DLA_RESULT_LOW32 ||
            conv.shift > (narrow ? 16'd0 : 16'd47) || (depthwise && conv.packed_steps != 0) ||
            bad_zero(conv.input_zero_point, narrow) || bad_zero(conv.weight_zero_point, narrow) ||
            bad_zero(conv.output_zero_point, narrow) || bad_bound(conv.output_min, narrow) ||
            bad_bound(conv.output_max, narrow);
        bad_shape_o = conv.groups == 0 || conv.input_channels == 0 || conv.output_channels == 0 ||
            $signed(conv.output_min) > $signed(conv.output_max) ||
            (depthwise && conv.input_channels != conv.output_channels);
        bad_folding_o = outside(conv.workers, Workers) || outside(conv.convolvers, Convolvers) ||
            outside(conv.multipliers, Multipliers) ||
            (depthwise && conv.workers != conv.convolvers);
      end
      rvdla_spec::DLA_OP_POOL: begin
        unsupported_o = bad_type || bad_flags || pool.reserved != 0 || dilated ||
            32'(pool.kind) > rvdla_spec::POOL_AVERAGE || bad_bound(pool.output_min, narrow) ||
            bad_bound(pool.output_max, narrow);
        bad_shape_o = pool.channels == 0 || $signed(pool.output_min) > $signed(pool.output_max);
        bad_folding_o = outside(pool.lanes, PoolLanes);
      end
      rvdla_spec::DLA_OP_NORMALISE: begin
        unsupported_o = bad_type || narrow || bad_flags || norm.reserved != 0 || norm.zero != 0 ||
            dilated || norm.lrn.segmented > 1 ||
            outside(16'(norm.lrn.degree), norm.lrn.segmented[0] ? 1 : rvdla_spec::DLA_MAX_DEGREE) ||
            outside(norm.lrn.coefficients, rvdla_spec::DLA_MAX_COEFFICIENTS) ||
            norm.lrn.argument_shift > 47 || norm.lrn.result_shift > 47;
        bad_shape_o = norm.channels == 0 || norm.lrn.span == 0 ||
            $signed(norm.output_min) > $signed(norm.output_max);
        bad_folding_o = outside(norm.lanes, PoolLanes);
      end
      rvdla_spec::DLA_OP_ADD: begin
        unsupported_o = bad_type || bad_flags || add.reserved != 0 || add.zero != 0 ||
            bad_zero(add.first_zero_point, narrow) || bad_zero(add.second_zero_point, narrow) ||
            bad_zero(add.output_zero_point, narrow) || bad_bound(add.output_min, narrow) ||
            bad_bound(add.output_max, narrow);
        bad_shape_o = add.elements == 0 || $signed(add.output_min) > $signed(add.output_max);
        bad_folding_o = outside(add.lanes, PoolLanes);
      end
      default: begin
        unsupported_o = bad_flags || move.reserved != 0 ||
            32'(move.region) >= rvdla_spec::DLA_REGION_COUNT ||
            32'(move.scratchpad) > rvdla_spec::DLA_PAD_OUTPUT ||
            (32'(move.opcode) == rvdla_spec::DLA_OP_STORE) !=
            (32'(move.scratchpad) == rvdla_spec::DLA_PAD_OUTPUT);
        bad_shape_o = move.run_bytes == 0 || move.rows == 0 || move.planes == 0;
        bad_folding_o = 1'b0;
      end
    endcase
  end
endmodule
