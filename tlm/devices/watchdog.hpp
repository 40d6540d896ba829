#pragma once

#include <functional>

#include "spec/registers.h"
#include "tlm/register_device.hpp"

namespace rvdla::sim {

class Watchdog : public RegisterDevice {
 public:
  SC_HAS_PROCESS(Watchdog);
  Watchdog(const sc_core::sc_module_name& name, const Clock& clock);

  std::function<void()> on_expiry;
  std::uint32_t reset_cause = RVDLA_WATCHDOG_CAUSE_POWER_ON;

 private:
  void feed(Cycles at);
  void on_restart(Cycles at) override;
  void at_expiry() { on_expiry(); }

  std::uint32_t timeout_ = 0;
  sc_core::sc_event expires_;
};

}  // namespace rvdla::sim
