#pragma once

#include "tlm/register_device.hpp"

namespace rvdla::sim {

// mtime is worked out when it is read, so the only event is the one at which it reaches mtimecmp.
class Clint : public RegisterDevice {
 public:
  SC_HAS_PROCESS(Clint);
  Clint(const sc_core::sc_module_name& name, const Clock& clock, Hertz timer_hz);

  std::uint64_t mtime(Cycles at) const { return ticks(at) + offset_; }

  InterruptLine software_interrupt;
  InterruptLine timer_interrupt;

 private:
  std::uint64_t ticks(Cycles at) const { return convert_ticks(at, clock().hz(), timer_hz_); }
  // The first cycle at which mtime has gone up by `more`.
  Cycles cycle_after(Cycles at, std::uint64_t more) const;
  void update(Cycles at) override;
  void on_restart(Cycles at) override;
  void at_compare() { update(clock().now()); }

  Hertz timer_hz_;
  std::uint32_t msip_ = 0;
  std::uint64_t mtimecmp_ = 0;
  std::uint64_t offset_ = 0;
  sc_core::sc_event compare_;
};

}  // namespace rvdla::sim
