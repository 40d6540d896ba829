#pragma once

#include <array>
#include <deque>

#include "tlm/host.hpp"
#include "tlm/register_device.hpp"

namespace rvdla::sim {

// A 16550 that sends at once, whatever its divisor and word length. It receives only in loopback,
// where what it sends comes back and the modem's outputs drive its inputs.
class Uart : public RegisterDevice {
 public:
  SC_HAS_PROCESS(Uart);
  Uart(const sc_core::sc_module_name& name, const Clock& clock, Host& host);

  InterruptLine interrupt;

 private:
  std::uint32_t read_data(Access& access);
  std::uint32_t read_identity(Access& access);
  std::uint32_t read_line_status(Access& access);
  std::uint32_t read_modem_status(Access& access);
  void write_data(std::uint32_t value, Cycles at);
  void write_interrupt_enable(std::uint32_t value);
  void write_fifo_control(std::uint32_t value);
  // Changes LCR and MCR, and follows the effect on the receiver's inputs.
  void set_controls(std::uint32_t lcr, std::uint32_t mcr, Cycles at);

  void receive(std::uint8_t byte, Cycles at);
  void restart_timeout(Cycles at);
  bool divisor_selected() const;
  bool in_loopback() const;
  bool receiving_break() const;
  std::uint32_t modem_inputs() const;
  // The cause of highest priority, as IIR gives it.
  std::uint32_t cause(Cycles at) const;
  void update(Cycles at) override;
  void at_timeout() { update(clock().now()); }

  Host& host_;
  std::array<std::uint32_t, 2> divisor_{12, 0};  // As QEMU starts; a chip's is undefined.
  std::uint32_t ier_ = 0;
  std::uint32_t lcr_ = 0;
  std::uint32_t mcr_ = 0;
  std::uint32_t scratch_ = 0;
  std::uint32_t line_errors_ = 0;    // Bits of LSR.
  std::uint32_t modem_changes_ = 0;  // Bits of MSR.
  bool fifo_enabled_ = false;
  std::size_t trigger_level_ = 1;
  bool became_empty_ = false;
  std::deque<std::uint8_t> received_;
  std::uint8_t last_received_ = 0;
  Cycles timeout_at_ = kNever;
  sc_core::sc_event times_out_;
};

}  // namespace rvdla::sim
