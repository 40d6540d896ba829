// Loads, stores and atomics, on an OBI port with one access outstanding.
//
// start_i and transfer_i hold until accepted_o, which comes with the first grant. An access that
// crosses a word, or an atomic update, makes its second request in the cycle that the first is
// answered. done_o comes with the last answer or with a bus error, and the next transfer can start
// in that cycle. An sc.w that fails makes no request, and is done in the cycle after its start.
`include "rvdla_assert.svh"

module rvdla_lsu
  import rvdla_core_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic        start_i,
    input  transfer_t   transfer_i,
    output logic        accepted_o,
    output logic        sent_o,      // The last request of a transfer is accepted.
    output logic        waiting_o,   // For an answer that does not come in this cycle.
    output logic        done_o,
    output logic [31:0] result_o,
    output logic        failed_o,
    output trap_t       failure_o,
    output logic [31:0] written_o,   // By the transfer that is done, for the trace.

    input  logic        reservation_lost_i,
    input  logic        drop_reservation_i,  // By an instruction after any that is under way.
    output logic        reserved_o,
    output logic [31:0] reservation_o,

    output logic        req_o,
    output logic        we_o,
    output logic [31:0] addr_o,
    output logic [ 3:0] be_o,
    output logic [31:0] wdata_o,
    input  logic        gnt_i,
    input  logic        rvalid_i,
    input  logic [31:0] rdata_i,
    input  logic        err_i
);
  typedef enum logic [2:0] {
    Idle,
    AwaitOnly,    // The answer to a transfer's only access.
    AwaitFirst,
    AskSecond,    // The second request was not granted at once.
    AwaitSecond,
    Refused       // An sc.w with no reservation.
  } state_e;

  state_e state_d, state_q;
  transfer_t held_q;
  logic [31:0] first, first_q;  // The answer to the first access.

  // The bytes of a transfer, within the two words from its address on.
  function automatic logic [7:0] lanes_of(logic [1:0] size, logic [1:0] offset);
    return {4'b0, {2{size[1]}}, |size, 1'b1} << offset;
  endfunction

  // Answers.

  logic reads_only;
  logic [31:0] next_word, loaded, updated;

  assign waiting_o = state_q inside {AwaitOnly, AwaitFirst, AwaitSecond} && !rvalid_i;
  assign failed_o = rvalid_i && err_i;
  assign done_o = state_q == Refused || failed_o || (rvalid_i && state_q != AwaitFirst);
  assign first = state_q inside {AwaitOnly, AwaitFirst} ? rdata_i : first_q;
  assign loaded = 32'({rdata_i, first} >> (8 * held_q.address[1:0]));
  assign reads_only = held_q.access inside {AccessLoad, AccessLr};
  assign written_o = held_q.access == AccessUpdate ? updated : held_q.operand;

  // An update has its second access at the address of its first.
  assign next_word = {held_q.address[31:2] + 30'(held_q.access != AccessUpdate), 2'b0};
  assign failure_o = '{
          cause: reads_only ? CauseLoadAccess : CauseStoreAccess,
          value: state_q == AwaitSecond ? next_word : held_q.address
      };

  always_comb begin
    logic is_signed;
    is_signed = !held_q.funct3[2];
    case (held_q.funct3[1:0])
      2'd0: result_o = {{24{is_signed && loaded[7]}}, loaded[7:0]};
      2'd1: result_o = {{16{is_signed && loaded[15]}}, loaded[15:0]};
      default: result_o = loaded;
    endcase
    if (held_q.access == AccessSc) result_o = 32'(state_q == Refused);
  end

  always_comb begin
    updated = held_q.operand;
    case (held_q.amo)
      AmoAdd:  updated = first + held_q.operand;
      AmoXor:  updated = first ^ held_q.operand;
      AmoOr:   updated = first | held_q.operand;
      AmoAnd:  updated = first & held_q.operand;
      AmoMin:  if ($signed(first) < $signed(held_q.operand)) updated = first;
      AmoMax:  if ($signed(first) > $signed(held_q.operand)) updated = first;
      AmoMinu: if (first < held_q.operand) updated = first;
      AmoMaxu: if (first > held_q.operand) updated = first;
      default: ;
    endcase
  end

  // The reservation. An sc.w can start in the cycle in which the lr.w before it is done.

  logic reserved;
  logic [31:0] reservation;

  always_comb begin
    reserved = reserved_o && !reservation_lost_i;
    reservation = reservation_o;
    if (done_o && !failed_o && held_q.access == AccessLr) begin
      reserved = 1'b1;
      reservation = held_q.address;
    end
  end

  // Requests.

  logic may_store, refuses, needs_second, asks_second, uses_reservation;
  logic [7:0] new_lanes, held_lanes;

  assign new_lanes = lanes_of(transfer_i.funct3[1:0], transfer_i.address[1:0]);
  assign held_lanes = lanes_of(held_q.funct3[1:0], held_q.address[1:0]);
  assign may_store = reserved && reservation == transfer_i.address;
  assign refuses = transfer_i.access == AccessSc && !may_store;
  assign asks_second = state_q == AskSecond || (state_q == AwaitFirst && rvalid_i && !err_i);
  assign req_o = asks_second || (start_i && !refuses);
  assign accepted_o = start_i && (refuses || gnt_i);
  assign needs_second = transfer_i.access == AccessUpdate || new_lanes[7:4] != 0;
  assign sent_o = asks_second ? gnt_i : accepted_o && !needs_second;
  assign uses_reservation = accepted_o && transfer_i.access == AccessSc;

  always_comb begin
    if (!asks_second) begin
      we_o = transfer_i.access inside {AccessStore, AccessSc};
      addr_o = {transfer_i.address[31:2], 2'b0};
      be_o = new_lanes[3:0];
      wdata_o = transfer_i.operand << (8 * transfer_i.address[1:0]);
    end else if (held_q.access == AccessUpdate) begin
      we_o = 1'b1;
      addr_o = next_word;
      be_o = held_lanes[3:0];
      wdata_o = updated;
    end else begin
      we_o = held_q.access == AccessStore;
      addr_o = next_word;
      be_o = held_lanes[7:4];
      wdata_o = held_q.operand >> (32 - 8 * held_q.address[1:0]);
    end
  end

  always_comb begin
    state_d = state_q;
    if (done_o) state_d = Idle;
    if (asks_second) state_d = gnt_i ? AwaitSecond : AskSecond;
    if (accepted_o) begin
      if (refuses) state_d = Refused;
      else if (needs_second) state_d = AwaitFirst;
      else state_d = AwaitOnly;
    end
  end

  always_ff @(posedge clk_i) begin
    first_q <= first;
    reservation_o <= reservation;
    if (accepted_o) held_q <= transfer_i;
    if (!rst_ni) begin
      state_q <= Idle;
      reserved_o <= 1'b0;
    end else begin
      state_q <= state_d;
      reserved_o <= reserved && !drop_reservation_i && !uses_reservation;
    end
  end

  `RVDLA_ASSERT(StateIsKnown, state_q <= Refused)
  `RVDLA_ASSERT(StartsWhenFree, start_i |-> state_q == Idle || done_o)
  `RVDLA_ASSERT(AnswerWasAskedFor, rvalid_i |-> state_q inside {AwaitOnly, AwaitFirst, AwaitSecond})
  `RVDLA_ASSERT(RequestHolds, req_o && !gnt_i |=> req_o && $stable(addr_o) && $stable(be_o))
  `RVDLA_ASSERT(RequestHasBytes, req_o |-> be_o != 0)
endmodule
