#include "tools/debug/profiler.hpp"

#include <utility>

namespace rvdla::tools {
namespace {

constexpr std::uint64_t kExactInstructions = 2'000'000;
// Samples while the run doubles in length, roughly.
constexpr Cycles kSamples = 8192;
// Stepping starts this long before a sample, so that a divide is seen while it is under way.
constexpr Cycles kLead = 40;
constexpr std::size_t kRa = 1;
constexpr std::size_t kSp = 2;
constexpr std::size_t kFp = 8;

}  // namespace

Cycles Profiler::next_look(const core::Hart& /*hart*/) {
  return sampling() ? next_sample_ - kLead : 0;
}

Cost Profiler::take_cost(const core::Hart& hart) {
  const core::Counters& now = hart.counters;
  const Cost total{now.cycles,        now.instructions, now.load_stalls,   now.multiply_stalls,
                   now.branch_stalls, now.bus_stalls(), now.system_stalls, now.sleep};
  Cost cost{};
  for (std::size_t i = 0; i < cost.size(); ++i) cost[i] = total[i] - counted_[i];
  counted_ = total;
  return cost;
}

// The callers stay the same until the function is left, or entered or returned to by recursion.
Cost& Profiler::cost_at(const core::Hart& hart) {
  const bool inside =
      function_ != nullptr && hart.pc > function_->first && hart.pc < function_->end;
  if (!inside || sampling() || hart.x[kSp] >= calls_.frame_top) {
    function_ = &program_.function_at(hart.pc);
    program_.unwind(hart, platform_, calls_);
    const auto [entry, is_new] =
        stack_numbers_[task_].try_emplace(calls_.returns, profile_.stacks.size());
    if (is_new) profile_.stacks.push_back({calls_.returns, {}, {}, task_});
    const bool called = entry->second != stack_ || !inside;
    stack_ = entry->second;
    if (called && hart.pc == function_->first) ++profile_.stacks[stack_].calls[hart.pc];
    // With no frame of its own yet, it cannot be told from its caller by the stack pointer.
    if (calls_.frame_top == hart.x[kSp]) calls_.frame_top += 1;
  }
  return profile_.stacks[stack_].costs[hart.pc];
}

void Profiler::before_step(const core::Hart& hart) {
  const Address sp = hart.x[kSp];
  // Start-up code makes the stack pointer in two steps, and a trap handler may have its own stack,
  // whose top may be the very limit of the main one.
  const bool is_set_up = sp % 16 == 0 && hart.counters.instructions > 16;
  const bool in_main_stack = stack_top_ && sp <= *stack_top_ && sp > stack_limit_;
  if (is_set_up && in_main_stack)
    profile_.stack_bytes = std::max<Bytes>(profile_.stack_bytes.value_or(0), *stack_top_ - sp);
  if (!sampling()) {
    current_ = &cost_at(hart);
    return;
  }
  before_.pc = hart.pc;
  for (const std::size_t reg : {kRa, kSp, kFp}) before_.x[reg] = hart.x[reg];
}

void Profiler::after_step(const core::Hart& hart) {
  const Cost cost = take_cost(hart);
  const Cycles now = hart.counters.cycles;
  if (!sampling()) {
    *current_ += cost;
    if (exact_ || hart.counters.instructions < kExactInstructions) return;
  } else {
    unsampled_ += cost[0];
    if (now <= next_sample_ || cost[0] == 0) return;
    // The cycles since the last sample get this step's mix of stalls. The rest are instructions.
    Cost share{unsampled_, unsampled_};
    for (std::size_t stall = 2; stall < share.size(); ++stall) {
      share[stall] = cost[stall] * unsampled_ / cost[0];
      share[1] -= share[stall];
    }
    cost_at(before_) += share;
    profile_.sampled_cycles += std::exchange(unsampled_, 0);
  }
  const Cycles mean = std::max((now - hart.counters.sleep) / kSamples, 4 * kLead);
  next_sample_ = now + mean / 2 + random_() % mean;
}

void Profiler::ran(const core::Hart& hart) { unsampled_ += take_cost(hart)[0]; }

void Profiler::slept(const core::Hart& hart) {
  if (sampling()) {
    before_ = hart;
    before_.pc -= 4;
    current_ = &cost_at(before_);
  }
  const Cost cost = take_cost(hart);
  *current_ += cost;
  if (sampling()) next_sample_ += cost[0];
}

void Profiler::switch_task(const std::string& name) {
  task_ = name;
  function_ = nullptr;
}

const Profile& Profiler::finish() {
  if (unsampled_ != 0) cost_at(before_) += Cost{unsampled_, unsampled_};
  profile_.sampled_cycles += std::exchange(unsampled_, 0);
  return profile_;
}

}  // namespace rvdla::tools
