#pragma once

#include <array>

#include "tlm/host.hpp"
#include "tlm/register_device.hpp"

namespace rvdla::sim {

// A 16550 that sends at once, whatever its divisor, and receives nothing.
class Uart : public RegisterDevice {
 public:
  Uart(const sc_core::sc_module_name& name, const Clock& clock, Host& host);

  InterruptLine interrupt;

 private:
  bool divisor_selected() const;
  bool interrupting() const;
  void update(Cycles at) override { interrupt.set(interrupting(), at); }

  std::array<std::uint32_t, 2> divisor_{};
  std::uint32_t ier_ = 0;
  std::uint32_t lcr_ = 0;
  std::uint32_t mcr_ = 0;
  std::uint32_t scratch_ = 0;
  bool fifo_enabled_ = false;
  bool became_empty_ = false;
};

}  // namespace rvdla::sim
