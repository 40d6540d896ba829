// Decides in each cycle whether the instruction executes, retires or traps, and where fetch goes.
//
// A jump redirects the fetch at once. A taken branch, a trap or an mret does so a cycle later,
// which keeps the comparator and the CSRs out of the path to the instruction port. A bus error has
// had that cycle already.
`include "rvdla_assert.svh"

module rvdla_controller
  import rvdla_core_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic  valid_i,
    input logic  straddling_i,
    input kind_e kind_i,
    input logic  jumps_i,
    input logic  exception_i,
    input logic  computing_i,  // A multiplication or division needs another cycle.

    input logic lsu_accepted_i,
    input logic lsu_waiting_i,
    input logic lsu_done_i,
    input logic lsu_failed_i,

    input logic interrupt_pending_i,
    input logic interrupts_enabled_i,

    output logic   starting_o,   // The instruction's first cycle, whether or not it traps.
    output logic   executing_o,
    output logic   lsu_start_o,
    output logic   retire_o,
    output logic   interrupt_o,
    output logic   trap_o,       // Interrupts too.
    output logic   redirect_o,
    output logic   to_vector_o,  // The redirect is to the vector of the last cycle's trap.
    output logic   asleep_o,
    output spent_e spent_on_o
);
  typedef enum logic [2:0] {
    Start,
    Continue,  // A later cycle of the same instruction.
    AwaitData,
    Trap,
    Sleep
  } state_e;

  state_e state_d, state_q;
  logic done, leaves;

  assign interrupt_o = state_q == Start && valid_i && interrupts_enabled_i && interrupt_pending_i;
  assign starting_o = state_q == Start && valid_i && !interrupt_o;
  assign executing_o = state_q inside {Continue, AwaitData} || (starting_o && !exception_i);
  assign lsu_start_o = executing_o && kind_i == KindMemory && state_q != AwaitData;
  assign trap_o = interrupt_o || (starting_o && exception_i) || lsu_failed_i;
  assign to_vector_o = state_q == Trap;
  assign asleep_o = state_q == Sleep;

  always_comb begin
    case (kind_i)
      KindMemory: done = lsu_done_i && !lsu_failed_i;
      KindMulDiv: done = !computing_i;
      KindBranch: done = !jumps_i || state_q == Continue;
      KindMret: done = state_q == Continue;
      default: done = 1'b1;
    endcase
  end

  assign retire_o = executing_o && done;
  assign leaves = jumps_i || kind_i inside {KindFenceI, KindMret};
  assign redirect_o = to_vector_o || lsu_failed_i || (retire_o && leaves);

  always_comb begin
    state_d = Start;
    if (asleep_o || (retire_o && kind_i == KindWfi)) begin
      if (!interrupt_pending_i) state_d = Sleep;
    end else if (trap_o) begin
      if (!lsu_failed_i) state_d = Trap;
    end else if (executing_o && !done) begin
      state_d = lsu_accepted_i || state_q == AwaitData ? AwaitData : Continue;
    end
  end

  logic redirected_q, refilling_q;
  spent_e bubble_q;  // Who pays for the cycle after a redirect.

  always_comb begin
    if (retire_o) spent_on_o = Retired;
    else if (asleep_o && !interrupt_pending_i) spent_on_o = Asleep;
    else if (asleep_o || trap_o || to_vector_o) spent_on_o = SystemStall;
    else if (redirected_q) spent_on_o = bubble_q;
    else if (!executing_o && refilling_q && straddling_i) spent_on_o = BranchStall;
    else if (!executing_o || lsu_waiting_i) spent_on_o = BusStall;
    else if (kind_i == KindMemory) spent_on_o = LoadStall;
    else if (kind_i == KindMulDiv) spent_on_o = MultiplyStall;
    else if (jumps_i) spent_on_o = BranchStall;
    else spent_on_o = SystemStall;
  end

  always_ff @(posedge clk_i) begin
    bubble_q <= retire_o && jumps_i ? BranchStall : SystemStall;
    if (!rst_ni) begin
      state_q <= Start;
      redirected_q <= 1'b0;
      refilling_q <= 1'b0;
    end else begin
      state_q <= state_d;
      redirected_q <= redirect_o;
      refilling_q <= redirect_o || (refilling_q && !straddling_i && !valid_i);
    end
  end

  `RVDLA_ASSERT(StateIsKnown, state_q <= Sleep)
  `RVDLA_ASSERT(RetiresOrTraps, !(retire_o && trap_o))
  `RVDLA_ASSERT(InstructionStays, executing_o |-> valid_i)
  `RVDLA_ASSERT(DataIsAwaited, lsu_done_i |-> state_q == AwaitData)
endmodule
