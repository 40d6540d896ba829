#include "models/core/pipeline.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

namespace rvdla::core {
namespace {

// A redirect's request takes a cycle, and its answer another.
constexpr unsigned kRefillCycles = 2;

template <typename Count>
Count less(Count count, Cycles by) {
  return count - std::min<Cycles>(count, by);
}

Cycles* counter_of(Counters& counters, Stall stall) {
  switch (stall) {
    case Stall::Load: return &counters.load_stalls;
    case Stall::Multiply: return &counters.multiply_stalls;
    case Stall::Branch: return &counters.branch_stalls;
    case Stall::System: return &counters.system_stalls;
    case Stall::Sleep: return &counters.sleep;
    default: return nullptr;
  }
}

bool is_access(Kind kind) {
  return kind == Kind::Load || kind == Kind::Store || kind == Kind::Atomic;
}

// Whether it has an rd that the execute stage writes, even if that is x0.
bool computes_result(const Instruction& in) {
  const Format format = info(in.op()).format;
  return !is_access(in.kind()) && format != Format::B && format != Format::None;
}

std::uint32_t compute_cycles(Op op, unsigned width, const Timing& timing) {
  switch (info(op).kind) {
    case Kind::Multiply:
      if (op == Op::Mul) return timing.multiply + timing.multiply_steps(width);
      return timing.multiply_high + timing.multiply_steps(width);
    case Kind::Divide:
      if (width == 0) return timing.divide_by_zero;
      return timing.divide + timing.divide_per_leading_bit * (32 - width);
    case Kind::Dot: return timing.dot_product;
    default: return 1;
  }
}

std::uint32_t access_cycles(const Instruction& in, const Timing& timing) {
  if (in.kind() == Kind::Load || in.op() == Op::Lr) return timing.load;
  if (in.kind() == Kind::Store || in.op() == Op::Sc) return timing.store;
  return timing.atomic;
}

std::uint32_t jump_cycles(const Instruction& in, const Timing& timing) {
  if (in.kind() == Kind::Jump) return timing.jump;
  if (in.kind() == Kind::Branch) return timing.branch_taken;
  return timing.fence_i;
}

}  // namespace

bool has_variable_cycles(Op op, const Timing& timing) {
  const Kind kind = info(op).kind;
  return kind == Kind::Divide || (kind == Kind::Multiply && timing.multiply_bits_per_cycle != 0);
}

bool PipelineState::operator==(const PipelineState& other) const {
  static_assert(std::has_unique_object_representations_v<PipelineState>);
  return std::memcmp(this, &other, sizeof other) == 0;
}

PipelineState Pipeline::state() const {
  PipelineState state = state_;
  state.fetch = queue_.state();
  return state;
}

void Pipeline::restore(const PipelineState& state, Address pc) {
  state_ = state;
  queue_.restore(state.fetch, pc + state.taken);
}

// The passing of time.

void Pipeline::count_down(Cycles cycles, Stall stall) {
  if (stall == Stall::Unpaid) return;
  counters_.cycles += cycles;
  if (Cycles* counter = counter_of(counters_, stall)) *counter += cycles;

  PipelineState& s = state_;
  if ((s.answer_in | s.executing | s.loaded_in | s.computed_in | s.stale_in) == 0) return;
  s.answer_in = less(s.answer_in, cycles);
  s.executing = less(s.executing, cycles);
  s.loaded_in = less(s.loaded_in, cycles);
  s.computed_in = less(s.computed_in, cycles);
  s.stale_in = less(s.stale_in, cycles);
  s.own_cycles = less(s.own_cycles, cycles);
  if (s.loaded_in == 0) s.load_rd = 0;
  if (s.computed_in == 0) s.result_rd = 0;
  if (s.own_cycles == 0) s.own_stall = Stall::Bus;
}

void Pipeline::tick(Stall stall, bool paused) {
  state_.could_take = !has_execute_stage() || (can_issue() && state_.stale_in == 0);
  state_.was_empty = false;
  queue_.cycle(counters_.cycles, paused);
  count_down(1, stall);
}

void Pipeline::pass(Cycles cycles, Stall stall, bool paused) {
  while (cycles > 0) {
    const Cycles quiet = std::min(cycles - 1, queue_.quiet_cycles(paused));
    if (quiet > 0) {
      queue_.skip(quiet);
      count_down(quiet, stall);
    }
    tick(stall, paused);
    cycles -= quiet + 1;
  }
}

// The last two of these cycles request the target and bring it.
void Pipeline::redirect(Address target, unsigned cycles, Stall stall) {
  pass(less(cycles, kRefillCycles), stall);
  queue_.redirect(target);
  state_.taken = 0;
  state_.at_target = true;
  state_.split = false;
  tick(cycles >= 2 ? stall : Stall::Unpaid);
  tick(cycles >= 1 ? stall : Stall::Unpaid);
  state_.was_empty = true;
}

// Into the decoder.

void Pipeline::enter(const Instruction& in) {
  while (!take(in)) starve(kNever);
  while (operand_wait(in) > 0) hold(in);
  forget_hazards();
}

bool Pipeline::take(const Instruction& in) {
  if (has_instruction()) return true;
  if (!state_.could_take || queue_.state().words == 0) return false;
  const bool at_target = std::exchange(state_.at_target, false);
  state_.could_take = false;
  if (!queue_.take(in.length())) {
    state_.split = at_target;
    return false;
  }
  state_.taken = in.length();
  state_.stale_in = 0;
  state_.was_empty = false;
  return true;
}

void Pipeline::starve(Cycles limit) {
  if (std::exchange(state_.split, false)) {
    if (timing_.split_target == 0) tick(Stall::Unpaid);
    pass(timing_.split_target, Stall::Branch);
    state_.was_empty = true;
    return;
  }
  if (queue_.state().words == 0 && state_.own_cycles == 0) {
    pass(std::min(limit - 1, queue_.quiet_cycles(false)), Stall::Bus);
  }
  const bool empty = !awaits_answer();
  tick(state_.own_stall);
  state_.was_empty = empty;
}

bool Pipeline::can_issue() const {
  // An instruction leaves the execute stage in its last cycle there, whatever else is going on.
  return state_.executing == 1 || (state_.executing == 0 && !awaits_answer());
}

std::uint32_t Pipeline::operand_wait(const Instruction& in) const {
  std::uint32_t wait = 0;
  if (reads_register(in, state_.load_rd)) wait = state_.loaded_in;
  if (!has_execute_stage()) return wait;
  // Results are forwarded to the execute stage. A jalr needs its operand in the decoder.
  if (in.op() != Op::Jalr) return less(wait, 1);
  if (reads_register(in, state_.result_rd)) wait = std::max(wait, state_.computed_in);
  return wait;
}

// An instruction may not write a register before a load that is ahead of it does.
std::uint32_t Pipeline::issue_wait(const Instruction& in) const {
  if (!has_execute_stage() || in.rd != state_.load_rd || !computes_result(in)) return 0;
  return less(state_.loaded_in, 1);
}

bool Pipeline::held(const Instruction& in) const {
  if (operand_wait(in) > 0) return true;
  return in.kind() != Kind::Jump && (!can_issue() || issue_wait(in) > 0);
}

void Pipeline::hold(const Instruction& in) {
  if (!can_issue()) return tick(state_.own_stall);
  const bool for_jump = in.op() == Op::Jalr && !reads_register(in, state_.load_rd);
  tick(for_jump ? Stall::Branch : Stall::Load);
}

void Pipeline::await_issue(const Instruction& in) {
  if (state_.executing == 0) pass(state_.answer_in, Stall::Bus);
  while (!can_issue() || operand_wait(in) > 0 || issue_wait(in) > 0) hold(in);
  forget_hazards();
}

// Drops what can no longer delay anything, so that more paths through a program meet in one state.
void Pipeline::forget_hazards() {
  PipelineState& s = state_;
  s.could_take = false;
  s.computed_in = 0;
  s.result_rd = 0;
  if (s.executing == 1 && !awaits_answer()) s.executing = 0;
  if (s.loaded_in <= 1 || !has_execute_stage()) {
    s.loaded_in = 0;
    s.load_rd = 0;
  }
}

// Out of the decoder.

void Pipeline::leave_bits_of(const Instruction& in) {
  if (has_execute_stage()) state_.stale_in = operand_wait(in);
}

// Sets an instruction going that takes these cycles in the execute stage, if there is one.
void Pipeline::issue(const Instruction& in, std::uint32_t cycles, Stall stall) {
  await_issue(in);
  if (!has_execute_stage()) return;
  // A branch writes nothing back, so it does not wait for the access ahead of it.
  const bool passes = in.kind() == Kind::Branch;
  state_.executing = 1 + (passes ? cycles : std::max(cycles, state_.answer_in));
  state_.own_cycles = cycles;
  state_.own_stall = stall;
  if (in.rd == kSink) return;
  state_.result_rd = in.rd;
  state_.computed_in = state_.executing;
}

void Pipeline::leave_decoder(Stall stall) {
  tick(stall);
  state_.taken = 0;
  state_.could_take = true;
}

// One of an instruction's cycles counts as the instruction, and not as a stall.
void Pipeline::retire(Stall stall) {
  ++counters_.instructions;
  --*counter_of(counters_, stall);
}

void Pipeline::compute(const Instruction& in, unsigned width) {
  compute_for(in, compute_cycles(in.op(), width, timing_));
}

void Pipeline::compute_for(const Instruction& in, std::uint32_t cycles) {
  issue(in, cycles, Stall::Multiply);
  if (!has_execute_stage()) pass(cycles - 1, Stall::Multiply);
  leave_decoder(Stall::Multiply);
  retire(Stall::Multiply);
}

void Pipeline::branch_not_taken(const Instruction& in) {
  issue(in, timing_.branch_not_taken, Stall::Branch);
  if (!has_execute_stage()) pass(timing_.branch_not_taken - 1, Stall::Branch);
  leave_decoder(Stall::Branch);
  retire(Stall::Branch);
}

bool Pipeline::redirects_at_once(const Instruction& in) const {
  return jump_cycles(in, timing_) <= kRefillCycles;
}

void Pipeline::redirect_early(Address target) {
  queue_.redirect(target);
  state_.at_target = true;
  tick(can_issue() ? Stall::Load : state_.own_stall);
}

void Pipeline::jump(const Instruction& in, Address target) {
  const bool is_fence = in.kind() != Kind::Jump && in.kind() != Kind::Branch;
  const Stall stall = is_fence ? Stall::System : Stall::Branch;
  const std::uint32_t cycles = jump_cycles(in, timing_);

  if (!redirects_at_once(in)) {
    issue(in, 1, stall);
    leave_decoder(stall);
    if (is_fence) await_flush();
    redirect(target, cycles - 1, stall);
    return retire(stall);
  }

  // An execute stage has the comparator, so only a jump can go early there.
  if (has_execute_stage() && in.kind() != Kind::Jump) await_issue(in);
  const bool must_wait = !can_issue() || issue_wait(in) > 0;
  if (must_wait) redirect_early(target);
  issue(in, 1, stall);
  if (!must_wait) {
    queue_.redirect(target);
    state_.at_target = true;
  }
  leave_decoder(stall);
  leave_bits_of(in);
  if (!must_wait) {
    tick(cycles == kRefillCycles ? stall : Stall::Unpaid);
    // With two stages there is one adder, so a jump stays for that cycle to work out its link.
    state_.was_empty = timing_.stages != 2 || in.kind() == Kind::Branch;
  }
  retire(stall);
}

// The controller flushes the pipeline only when the access ahead has been answered.
void Pipeline::await_flush() { pass(state_.answer_in, Stall::Bus); }

void Pipeline::mret(const Instruction& in, Address target) {
  issue(in, 1, Stall::System);
  leave_decoder(Stall::System);
  await_flush();
  redirect(target, timing_.mret - 1, Stall::System);
  retire(Stall::System);
}

void Pipeline::access_csr(const Instruction& in) {
  await_issue(in);
  pass(timing_.csr - 1, Stall::System);
  issue(in, 1, Stall::System);
  leave_decoder(Stall::System);
  retire(Stall::System);
}

void Pipeline::flush(unsigned cycles) {
  if (cycles == 0) return;
  await_flush();
  pass(cycles, Stall::System);
  state_.was_empty = true;
}

void Pipeline::wfi(const Instruction& in) {
  issue(in, 1, Stall::System);
  leave_decoder(Stall::System);
  retire(Stall::System);
  await_flush();
  if (timing_.wfi == 1) return;
  pass(timing_.wfi - 2, Stall::System);
  tick(Stall::System, true);
}

void Pipeline::wake(bool to_interrupt) {
  if (timing_.wake == 0) return;
  pass(timing_.wake - 1, Stall::System, true);
  state_.roused = to_interrupt && has_execute_stage();
  if (state_.roused) return;
  tick(Stall::System);
  state_.was_empty = true;
}

// Data accesses.

void Pipeline::start_access(const Instruction& in, bool crosses_word) {
  await_issue(in);
  access_cycles_ = access_cycles(in, timing_);
  if (crosses_word) access_cycles_ += timing_.split_access;
  second_access_ = false;
}

Cycles Pipeline::access_cycle() const {
  if (!has_execute_stage()) return counters_.cycles;
  return counters_.cycles + std::max(1U, state_.answer_in);
}

void Pipeline::next_access(std::uint32_t wait) {
  const std::uint32_t own = std::min(1U, access_cycles_ - 1);
  access_cycles_ -= own;
  second_access_ = own != 0;
  if (has_execute_stage()) {
    state_.answer_in = std::max(1U, state_.answer_in) + own + wait;
    return;
  }
  pass(own, Stall::Load);
  pass(wait, Stall::Bus);
}

void Pipeline::finish_access(const Instruction& in, std::uint32_t wait) {
  PipelineState& s = state_;
  // The offset of the instruction's last cycle in the stage that makes its request.
  std::uint32_t last = 0;
  if (has_execute_stage()) {
    last = std::max(1U, s.answer_in) + access_cycles_ - 1;
    s.executing = last + 1;
    s.own_cycles = access_cycles_ + (second_access_ ? 1 : 0);
    s.own_stall = Stall::Load;
    // The load ahead of this access can still delay a jalr.
    s.result_rd = s.load_rd;
    s.computed_in = s.loaded_in;
  } else {
    pass(access_cycles_ - 1, Stall::Load);
  }
  if (timing_.stages == 2) {
    pass(wait, Stall::Bus);
    wait = 0;
  }
  s.answer_in = last + 1 + wait;
  s.load_rd = 0;
  s.loaded_in = 0;
  if (in.kind() != Kind::Store && timing_.load_use != 0) {
    s.load_rd = in.rd;
    s.loaded_in = s.answer_in + timing_.load_use;
  }
  leave_decoder(Stall::Load);
  leave_bits_of(in);
  retire(Stall::Load);
}

void Pipeline::fail_access(std::uint32_t wait) {
  state_.answer_in = static_cast<std::uint32_t>(access_cycle() - counters_.cycles) + 1 + wait;
  leave_decoder(Stall::Load);
}

// Traps.

void Pipeline::trap(Address vector, bool undecodable) {
  leave_decoder(Stall::System);
  await_flush();
  if (undecodable) pass(timing_.illegal_instruction, Stall::System);
  redirect(vector, timing_.trap - 1, Stall::System);
}

void Pipeline::drain() {
  const bool empty = !awaits_answer();
  tick(empty ? Stall::System : Stall::Bus);
  state_.was_empty = empty;
}

// It saves the cycles that an exception spends on emptying the pipeline.
void Pipeline::interrupt(Address vector) {
  state_.roused = false;
  const unsigned emptying = has_execute_stage() ? 2 : 1;
  redirect(vector, less(timing_.trap, emptying), Stall::System);
}

}  // namespace rvdla::core
