// Runs a command list: fetches each command, has it decoded, and then starts the mover or the
// engine.
module rvdla_sequencer #(
    parameter int PortBytes = 8,
    localparam int CommandBytes = rvdla_spec::DLA_COMMAND_BYTES
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                                       start_i,
    input  logic [                               31:0] list_address_i,
    input  logic [                               31:0] list_length_i,
    input  logic [32*rvdla_spec::DLA_REGION_COUNT-1:0] regions_i,
    output logic                                       busy_o,
    output logic                                       finish_o,
    output logic [                                3:0] cause_o,
    output logic [                               31:0] index_o,

    output logic                                       mover_start_o,
    output rvdla_dla_pkg::transfer_t                   transfer_o,
    input  logic                                       mover_done_i,
    input  logic                                       mover_failed_i,
    input  logic                     [           15:0] local_wcount_i,
    input  logic                     [8*PortBytes-1:0] local_wdata_i,
    output logic                     [            3:0] moving_o,        // A bit for each DLA_PAD.

    output logic [8*CommandBytes-1:0] command_o,
    output logic                      decode_o,
    input  logic                      decoded_i,
    input  logic [               3:0] decoder_cause_i,

    input  logic engine_busy_i,
    output logic compute_o
);
  localparam logic [2:0] Idle = 0, Next = 1, Fetch = 2, Decode = 3, Move = 4, Finish = 5;

  logic [2:0] state_q;
  logic [31:0] address_q, length_q;
  logic [32*rvdla_spec::DLA_REGION_COUNT-1:0] regions_q;

  rvdla_spec::dla_move_t move;
  logic is_store, is_move, must_wait, dispatch, unused_reserved;
  assign move = command_o;
  assign unused_reserved = ^move.reserved;
  assign is_store = 32'(move.opcode) == rvdla_spec::DLA_OP_STORE;
  assign is_move = is_store || 32'(move.opcode) == rvdla_spec::DLA_OP_LOAD;
  assign must_wait = !is_move || (32'(move.flags) & rvdla_spec::DLA_FLAG_WAIT_ENGINE) != 0;
  assign dispatch = decode_o && decoded_i && decoder_cause_i == 0 && !(must_wait && engine_busy_i);

  assign busy_o = state_q != Idle;
  assign finish_o = state_q == Finish && !engine_busy_i;
  assign decode_o = state_q == Decode;
  assign moving_o = rst_ni && state_q == Move ? 4'b1 << move.scratchpad : 4'b0;
  assign compute_o = dispatch && !is_move;
  assign mover_start_o = (state_q == Next && index_o != length_q) || (dispatch && is_move);

  assign transfer_o = state_q == Next ?
      {1'b0, 32'(CommandBytes), 32'd1, 32'd1, address_q, 160'd0} : {
    is_store,
    move.run_bytes,
    move.rows,
    move.planes,
    32'(regions_q[32*move.region+:32] + move.memory_offset),
    move.memory_row_stride,
    move.memory_plane_stride,
    move.scratchpad_offset,
    move.scratchpad_row_stride,
    move.scratchpad_plane_stride
  };

  // A command arrives in order, so its bytes shift in from the top.
  always_ff @(posedge clk_i) begin
    if (state_q == Fetch && local_wcount_i != 0) begin
      command_o <= (8 * CommandBytes)'({local_wdata_i, command_o} >> (8 * local_wcount_i));
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      state_q <= Idle;
      cause_o <= '0;
    end else if (start_i) begin
      state_q <= Next;
      cause_o <= '0;
      index_o <= '0;
      address_q <= list_address_i;
      length_q <= list_length_i;
      regions_q <= regions_i;
    end else if (mover_failed_i) begin
      state_q <= Finish;
      cause_o <= 4'(rvdla_spec::DLA_ERROR_CAUSE_BUS);
    end else if (decode_o && decoded_i && decoder_cause_i != 0) begin
      state_q <= Finish;
      cause_o <= decoder_cause_i;
    end else if (compute_o || (state_q == Move && mover_done_i)) begin
      state_q <= Next;
      index_o <= index_o + 1;
      address_q <= address_q + CommandBytes;
    end else if (dispatch) state_q <= Move;
    else if (state_q == Next) state_q <= mover_start_o ? Fetch : Finish;
    else if (state_q == Fetch && mover_done_i) state_q <= Decode;
    else if (finish_o) state_q <= Idle;
  end
endmodule
