#pragma once

#include "tlm/register_device.hpp"

namespace rvdla::sim {

// Timers for the drivers' timeouts, which leave the CLINT's to the program.
class Alarm : public RegisterDevice {
 public:
  SC_HAS_PROCESS(Alarm);
  Alarm(const sc_core::sc_module_name& name, const Clock& clock);

  InterruptLine interrupt;

 private:
  void update(Cycles at) override { interrupt.set(at >= due_, at); }
  void on_restart(Cycles at) override;
  void at_due() { update(clock().now()); }

  Cycles due_ = kNever;
  Cycles poll_due_ = kNever;
  sc_core::sc_event rings_;
};

}  // namespace rvdla::sim
