#include "tlm/devices/alarm.hpp"

#include "spec/registers.h"

namespace rvdla::sim {
namespace {

constexpr Cycles kTickCycles = RVDLA_ALARM_DELAY_TICK_CYCLES;

Cycles due_after(Cycles at, std::uint32_t ticks) {
  return ticks != 0 ? at + ticks * kTickCycles : kNever;
}

}  // namespace

Alarm::Alarm(const sc_core::sc_module_name& name, const Clock& clock)
    : RegisterDevice(name, clock), interrupt("interrupt", clock) {
  add(RVDLA_ALARM_DELAY).writes([this](Access& access, std::uint32_t ticks) {
    due_ = due_after(access.at, ticks);
    rings_.cancel();
    if (due_ < this->clock().limit()) rings_.notify(this->clock().until(due_));
  });
  add(RVDLA_ALARM_EXPIRED).reads([this](Access& access) { return access.at >= due_; });
  add(RVDLA_ALARM_NOW).reads([](Access& access) {
    const Cycles ticks = access.at / kTickCycles;
    access.stable_until = (ticks + 1) * kTickCycles;
    return static_cast<std::uint32_t>(ticks);
  });
  add(RVDLA_ALARM_POLL_DELAY).writes([this](Access& access, std::uint32_t ticks) {
    poll_due_ = due_after(access.at, ticks);
  });
  add(RVDLA_ALARM_POLL_EXPIRED).reads([this](Access& access) {
    const bool expired = access.at >= poll_due_;
    if (!expired) access.stable_until = poll_due_;
    return expired;
  });
  SC_METHOD(at_due);
  sensitive << rings_;
  dont_initialize();
}

void Alarm::on_restart(Cycles /*at*/) {
  due_ = poll_due_ = kNever;
  rings_.cancel();
}

}  // namespace rvdla::sim
