#include "tlm/devices/watchdog.hpp"

namespace rvdla::sim {

Watchdog::Watchdog(const sc_core::sc_module_name& name, const Clock& clock)
    : RegisterDevice(name, clock) {
  add(RVDLA_WATCHDOG_TIMEOUT)
      .reads([this](Access&) { return timeout_; })
      .writes([this](Access& access, std::uint32_t cycles) {
        timeout_ = cycles;
        feed(access.at);
      });
  add(RVDLA_WATCHDOG_FEED).writes([this](Access& access, std::uint32_t key) {
    access.refused = key != RVDLA_WATCHDOG_FEED_KEY;
    if (!access.refused) feed(access.at);
  });
  add(RVDLA_WATCHDOG_CAUSE).reads([this](Access&) { return reset_cause; });
  SC_METHOD(at_expiry);
  sensitive << expires_;
  dont_initialize();
}

void Watchdog::feed(Cycles at) {
  expires_.cancel();
  const Cycles due = at + timeout_;
  if (timeout_ != 0 && due < clock().limit()) expires_.notify(clock().until(due));
}

void Watchdog::on_restart(Cycles at) {
  timeout_ = 0;
  feed(at);
}

}  // namespace rvdla::sim
