#include "tlm/devices/alarm.hpp"

#include "spec/registers.h"

namespace rvdla::sim {

Alarm::Alarm(const sc_core::sc_module_name& name, const Clock& clock)
    : RegisterDevice(name, clock), interrupt("interrupt", clock) {
  add(RVDLA_ALARM_DELAY).writes([this](Access& access, std::uint32_t ticks) {
    due_ = ticks != 0 ? access.at + Cycles{ticks} * RVDLA_ALARM_DELAY_TICK_CYCLES : kNever;
    rings_.cancel();
    if (due_ < this->clock().limit()) rings_.notify(this->clock().until(due_));
  });
  add(RVDLA_ALARM_EXPIRED).reads([this](Access& access) { return access.at >= due_; });
  SC_METHOD(at_due);
  sensitive << rings_;
  dont_initialize();
}

}  // namespace rvdla::sim
