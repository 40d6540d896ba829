#include "models/core/poll_skipper.hpp"

#include <algorithm>
#include <utility>

#include "models/core/interpreter.hpp"

namespace rvdla::core {
namespace {

// The prefetch queue can take more than one turn to come back to the same state.
constexpr unsigned kMaxInstructions = 64;
// A trial turn costs more than a plain one, so it must have several to save.
constexpr Cycles kMinTurns = 4;
constexpr unsigned kLoadsAfterFailure = 32;

// Runs one instruction if it can change nothing but registers, and shortens the promise to that of
// any device that it read.
bool step_without_effects(Context& context, Cycles& stable_until) {
  Hart& hart = context.hart;
  if (hart.counters.cycles >= hart.deadline) return false;
  const Instruction instruction = context.instruction_at(hart.pc);
  const Kind kind = instruction.kind();
  if (kind == Kind::Store || kind == Kind::Atomic || kind == Kind::Csr || kind == Kind::System) {
    return false;
  }
  const Address address = hart.x[instruction.rs1] + instruction.imm;
  const bool direct = context.direct_data && context.ram.holds(address, 4);
  const std::uint64_t retired = hart.counters.instructions;
  interpret(context, Stop::AfterOne);
  const Cycles promise = std::exchange(context.stable_until, 0);
  if (kind == Kind::Load && !direct) stable_until = std::min(stable_until, promise);
  // A load with no promise may have had an effect, such as making an interrupt pending.
  return hart.counters.instructions != retired && stable_until > hart.counters.cycles &&
         !hart.may_interrupt();
}

}  // namespace

void PollSkipper::after_load(Context& context, Cycles stable_until) {
  const Hart& hart = context.hart;
  const Cycles now = hart.counters.cycles;
  const Load same = loads_[loads_[0].pc == hart.pc ? 0 : 1];
  loads_ = {{{hart.pc, now}, loads_[0]}};
  if (same.pc != hart.pc ||
      std::min(stable_until, hart.deadline) < now + kMinTurns * (now - same.cycle))
    return;
  if (loads_to_ignore_ > 0) {
    --loads_to_ignore_;
  } else if (!skip(context, stable_until)) {
    loads_to_ignore_ = kLoadsAfterFailure;
  }
}

bool PollSkipper::skip(Context& context, Cycles stable_until) {
  Hart& hart = context.hart;
  const Address pc = hart.pc;
  const auto registers = hart.x;
  const Counters before = hart.counters;
  const PipelineState state = context.pipeline.state();
  const std::uint64_t bus_fetches = context.fetcher.bus_fetches();
  unsigned steps = 0;
  do {
    if (++steps > kMaxInstructions || !step_without_effects(context, stable_until)) return false;
  } while (hart.pc != pc || context.pipeline.state() != state);
  if (context.fetcher.bus_fetches() != bus_fetches) return false;
  if (!std::equal(registers.begin(), registers.begin() + kSink, hart.x.begin())) return false;

  const Cycles now = hart.counters.cycles;
  const Cycles end = std::min(stable_until, hart.deadline);
  // With an execute stage, a turn's last load is made after the turn has ended.
  if (end < now + state.executing) return true;
  const std::uint64_t turns = (end - now - state.executing) / (now - before.cycles);
  for (const auto counter : kCounterFields) {
    hart.counters.*counter += turns * (hart.counters.*counter - before.*counter);
  }
  return true;
}

}  // namespace rvdla::core
