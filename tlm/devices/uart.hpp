#pragma once

#include <array>
#include <deque>
#include <string_view>

#include "tlm/devices/serial_line.hpp"
#include "tlm/host.hpp"
#include "tlm/register_device.hpp"

namespace rvdla::sim {

// A 16550. With a clock, bytes take their time at the baud rate, and are lost if there is no room
// for them. With none, it sends at once, and the host's bytes wait until the receiver has room.
class Uart : public RegisterDevice {
 public:
  SC_HAS_PROCESS(Uart);
  Uart(const sc_core::sc_module_name& name, const Clock& clock, Host& host, Hertz uart_hz = 0);

  // Bytes from the host. Call it with none to have the host asked for input again.
  void send_to_firmware(std::string_view bytes, Cycles at);
  // Has the host asked for input from now on, whether or not the firmware seems to listen.
  void listen() { listening_ = true; }
  // Whether the firmware has been polling for a byte, up to this cycle or later.
  bool polled_since(Cycles cycle) const;
  // At the end of a run. A chip would still send what it has been given. Returns the cycle at which
  // each of those bytes would arrive.
  std::vector<Cycles> finish_sending();
  const Overruns& overruns() const { return overruns_; }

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

  void note_poll(Access& access);
  void take_input(Cycles at);
  void sent(std::uint8_t byte, Cycles at);
  void receive(std::uint8_t byte, Cycles at);
  void clear_receiver();
  void restart_timeout(Cycles at);
  bool is_timed() const { return uart_hz_ != 0; }
  std::size_t capacity() const;
  std::uint32_t frame_format() const;
  std::uint64_t frame_ticks() const;
  std::uint8_t data_bits_of(std::uint8_t byte) const;
  bool divisor_selected() const;
  bool in_loopback() const;
  bool receiving_break() const;
  std::uint32_t modem_inputs() const;
  // The cause of highest priority, as IIR gives it.
  std::uint32_t cause(Cycles at) const;
  void update(Cycles at) override;
  void on_restart(Cycles at) override;
  void at_timeout() { update(clock().now()); }

  // What a reset sets.
  struct State {
    std::array<std::uint32_t, 2> divisor{12, 0};  // As QEMU starts; a chip's is undefined.
    std::uint32_t ier = 0;
    std::uint32_t lcr = 0;
    std::uint32_t mcr = 0;
    std::uint32_t line_errors = 0;    // Bits of LSR.
    std::uint32_t modem_changes = 0;  // Bits of MSR.
    bool lcr_written = false;
    bool fifo_enabled = false;
    std::size_t trigger_level = 1;
    bool became_empty = false;
    std::uint8_t last_received = 0;
    bool receiver_used = false;  // A byte has been read from it, or looped back to it.
  };

  Host& host_;
  Hertz uart_hz_;
  State state_;
  std::uint32_t scratch_ = 0;
  std::deque<std::uint8_t> received_;
  Cycles timeout_at_ = kNever;
  sc_core::sc_event times_out_;
  // With no clock, these lines carry nothing, and the host's bytes stay in the first one's queue.
  SerialLine from_host_;
  SerialLine to_host_;
  bool listening_ = false;
  std::uint64_t polls_ = 0;  // Reads of LSR since a byte was last read or written.
  Cycles last_poll_ = 0;
  Overruns overruns_;
};

}  // namespace rvdla::sim
