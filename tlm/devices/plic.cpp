#include "tlm/devices/plic.hpp"

namespace rvdla::sim {
namespace {

constexpr std::uint32_t kPriorityMask = 7;
constexpr std::uint32_t kRealSources = ~1U;

}  // namespace

Plic::Plic(const sc_core::sc_module_name& name, const Clock& clock)
    : RegisterDevice(name, clock), interrupt("interrupt", clock) {
  add(RVDLA_PLIC_CLAIM)
      .reads([this](Access& access) {
        const unsigned id = best_above(0);  // The threshold holds back only the interrupt.
        if (access.peeking) return id;
        if (id != 0) access.stable_until = 0;
        pending_ &= ~(1U << id);
        claimed_ |= 1U << id;
        return id;
      })
      .writes([this](Access&, std::uint32_t id) {
        // A real PLIC ignores this for a disabled source, and --check reports one. It is accepted
        // here because programs that were built with the first SDK depend on it.
        if (id < sources_.size()) claimed_ &= ~(1U << id);
      });
  add(RVDLA_PLIC_PRIORITY + 4, RVDLA_PLIC_PRIORITY_COUNT - 1).holds(&priorities_[1], kPriorityMask);
  const auto ignore = [](Access&, std::uint32_t) {};
  add(RVDLA_PLIC_PENDING).reads([this](Access&) { return pending_; }).writes(ignore);
  add(RVDLA_PLIC_ENABLE).holds(&enabled_, kRealSources);
  add(RVDLA_PLIC_THRESHOLD).holds(&threshold_, kPriorityMask);
  // The specification has absent sources and contexts read as zero, so drivers clear them all.
  add(0, RVDLA_PLIC_SIZE / 4).reads([](Access&) { return 0; }).writes(ignore);

  SC_METHOD(at_source_change);
  for (auto& wire : sources_) sensitive << wire;
  sensitive << shared_source_;
}

unsigned Plic::best_above(std::uint32_t priority) const {
  unsigned winner = 0;
  std::uint32_t to_beat = priority;
  for (std::uint32_t rest = pending_ & enabled_; rest != 0; rest &= rest - 1) {
    const unsigned id = __builtin_ctz(rest);
    if (priorities_[id] > to_beat) {
      winner = id;
      to_beat = priorities_[id];
    }
  }
  return winner;
}

void Plic::update(Cycles at) {
  for (unsigned id = 1; id < sources_.size(); ++id) {
    if (sources_[id].read()) pending_ |= (1U << id) & ~claimed_;
  }
  if (shared_source_.read()) pending_ |= (1U << (sources_.size() - 1)) & ~claimed_;
  interrupt.set(best_above(threshold_) != 0, at);
}

}  // namespace rvdla::sim
