// Decides in each cycle whether the instruction in the decoder executes, retires or traps, whether
// the next one is taken, and where fetch goes.
//
// A jump redirects the fetch at once. A trap or an mret does so a cycle later, which keeps the CSRs
// out of the path to the instruction port, and so does a taken branch unless MaxPerf is set. An
// interrupt keeps the next instruction out of the decoder, and is entered once the pipeline has
// been empty for a cycle.
//
// With MaxPerf a load or store retires with its last request. The next instruction waits for the
// answer, but a jump redirects the fetch meanwhile.
`include "rvdla_assert.svh"

module rvdla_controller
  import rvdla_core_pkg::*;
#(
    parameter bit MaxPerf = 1'b0
) (
    input logic clk_i,
    input logic rst_ni,

    input logic fetch_valid_i,
    input logic straddling_i,

    input kind_e kind_i,
    input logic  jumps_i,
    input logic  flushes_i,    // It writes a CSR that later instructions may depend on.
    input logic  exception_i,
    input logic  computing_i,  // A multiplication or division needs another cycle.
    input logic  hazard_i,     // It reads the result of a load that is still out.

    input logic lsu_accepted_i,
    input logic lsu_sent_i,
    input logic lsu_waiting_i,
    input logic lsu_done_i,
    input logic lsu_failed_i,

    input logic interrupt_pending_i,
    input logic interrupts_enabled_i,

    output logic   take_o,
    output logic   starting_o,       // Nothing holds the instruction back, whether or not it traps.
    output logic   executing_o,
    output logic   lsu_start_o,
    output logic   retire_o,
    output logic   revoked_o,        // An access that has retired gets a bus error.
    output logic   interrupt_o,
    output logic   trap_o,           // Interrupts too.
    output logic   jump_o,           // The instruction redirects the fetch in this cycle.
    output logic   redirect_late_o,  // To where the last cycle's instruction or trap leads.
    output logic   pause_o,
    output logic   asleep_o,
    output spent_e spent_on_o
);
  typedef enum logic [2:0] {
    Run,
    Redirect,
    FlushForCsr,
    Refill,  // The last cycle of a redirect, a flush or a wake.
    FlushForWfi,
    FallAsleep,
    Sleep
  } state_e;

  state_e state_d, state_q;
  logic valid_q;  // The decoder has an instruction.
  logic issued_q;  // Its first request has been accepted.
  logic jumped_q;  // It has redirected the fetch while it waited.

  // The instruction.

  logic running, held, done, jumps_at_once;

  assign running = state_q == Run && valid_q;
  assign held = hazard_i || lsu_failed_i || (lsu_waiting_i && !issued_q);
  assign starting_o = running && !held;
  assign executing_o = starting_o && !exception_i;
  assign lsu_start_o = executing_o && kind_i == KindMemory && !issued_q;

  always_comb begin
    case (kind_i)
      KindMemory: done = MaxPerf ? lsu_sent_i : lsu_done_i;
      KindMulDiv: done = !computing_i;
      default: done = 1'b1;
    endcase
  end

  assign retire_o = executing_o && done;
  assign revoked_o = lsu_failed_i && !issued_q;
  assign jumps_at_once = kind_i == KindFenceI || (jumps_i && (MaxPerf || kind_i != KindBranch));
  assign jump_o = running && jumps_at_once && !(jumped_q || hazard_i || exception_i || lsu_failed_i);

  // Interrupts and traps.

  logic due, was_due_q, empty, was_empty_q;
  logic links_q;  // With one adder, a jump stays for a second cycle to work out its link.

  assign due = interrupts_enabled_i && interrupt_pending_i;
  assign empty = state_q == Refill ? !links_q : state_q == Run && !valid_q && !lsu_waiting_i;
  assign interrupt_o = state_q == Run && !valid_q && was_empty_q && was_due_q && due;
  assign trap_o = interrupt_o || lsu_failed_i || (starting_o && exception_i);

  always_comb begin
    state_d = state_q;
    case (state_q)
      Run: begin
        if (interrupt_o) state_d = Refill;
        else if (trap_o) state_d = Redirect;
        else if (retire_o) begin
          if (jump_o) state_d = Refill;
          else if (kind_i == KindMret || (jumps_i && !jumps_at_once)) state_d = Redirect;
          else if (kind_i == KindWfi) state_d = FlushForWfi;
          else if (flushes_i) state_d = FlushForCsr;
        end
      end
      Redirect, FlushForCsr: state_d = Refill;
      FlushForWfi: state_d = FallAsleep;
      FallAsleep: state_d = Sleep;
      Sleep: if (interrupt_pending_i) state_d = Refill;
      default: state_d = Run;
    endcase
  end

  logic leaves, may_take;

  assign leaves = retire_o || trap_o;
  assign may_take = state_d == Run && !due && (!valid_q || retire_o);
  assign take_o = may_take && fetch_valid_i;
  assign redirect_late_o = state_q == Redirect;
  assign pause_o = state_q inside {FallAsleep, Sleep};
  assign asleep_o = state_q == Sleep;

  // Who pays for the cycle.

  logic branched_q;  // The cycles outside Run are a branch's or a jump's.
  logic at_target_q;  // Nothing has been taken, or found to straddle, since a redirect.
  logic split_q;  // The target was found to straddle two words in the last cycle.

  always_comb begin
    if (retire_o) spent_on_o = Retired;
    else if (asleep_o && !interrupt_pending_i) spent_on_o = Asleep;
    else if (state_q != Run) spent_on_o = branched_q ? BranchStall : SystemStall;
    else if (trap_o) spent_on_o = SystemStall;
    else if (lsu_waiting_i) spent_on_o = BusStall;
    else if (valid_q) spent_on_o = kind_i == KindMulDiv && !hazard_i ? MultiplyStall : LoadStall;
    else if (was_due_q) spent_on_o = SystemStall;
    else if (split_q) spent_on_o = BranchStall;
    else spent_on_o = BusStall;
  end

  always_ff @(posedge clk_i) begin
    was_due_q <= due;
    was_empty_q <= empty;
    links_q <= jump_o && !MaxPerf;
    split_q <= may_take && straddling_i && at_target_q;
    if (state_q == Run) branched_q <= retire_o && jumps_i;
    if (jump_o || interrupt_o || redirect_late_o) at_target_q <= 1'b1;
    else if (may_take && (fetch_valid_i || straddling_i)) at_target_q <= 1'b0;
    if (!rst_ni) begin
      state_q  <= Redirect;
      valid_q  <= 1'b0;
      issued_q <= 1'b0;
      jumped_q <= 1'b0;
    end else begin
      state_q  <= state_d;
      valid_q  <= take_o || (valid_q && !leaves);
      issued_q <= (issued_q || lsu_accepted_i) && !leaves;
      jumped_q <= (jumped_q || jump_o) && !leaves;
    end
  end

  `RVDLA_ASSERT(StateIsKnown, state_q <= Sleep)
  `RVDLA_ASSERT(RetiresOrTraps, !(retire_o && trap_o))
  `RVDLA_ASSERT(DecoderIsEmptyOutsideRun, valid_q |-> state_q == Run)
  `RVDLA_ASSERT(DataIsAwaited, lsu_done_i |-> state_q == Run && (MaxPerf || issued_q))
endmodule
