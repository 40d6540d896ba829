#pragma once

#include <optional>
#include <string>

#include "support/error.hpp"
#include "tlm/platform.hpp"
#include "tools/host/terminal.hpp"

namespace rvdla::tools {

enum class UartSource : std::uint8_t {
  None,
  StdinOnDemand,  // It is left alone until the firmware listens, for others may want to read it.
  Stdin,
  Pty,
};

// The host's end of the UART.
//
// A file or a pipe is read as the UART has room, and simulated time waits for it, so the cycles do
// not depend on the host. A terminal, or a pipe that stays silent, is live: it is looked at now and
// then, and while the firmware is idle, simulated time goes no faster than the host's.
class SerialPort {
 public:
  SerialPort(UartSource source, sim::Platform& platform, Hertz clock_hz, Warn warn);
  ~SerialPort() { restore_terminal(); }
  SerialPort(const SerialPort&) = delete;
  SerialPort& operator=(const SerialPort&) = delete;

  // Null if the UART sends to the console.
  const PseudoTerminal* pty() const { return pty_ ? &*pty_ : nullptr; }
  // Whether someone is typing to the firmware.
  bool is_at_terminal() const { return is_at_terminal_; }
  // As sim::Host::serial_input.
  std::string take_input(Cycles at);

 private:
  enum class State : std::uint8_t { Unopened, Stream, Live, Ended };

  void open(Cycles at);
  bool read_within(int milliseconds);
  void go_live(Cycles at);
  void look(Cycles at);

  sim::Platform& platform_;
  Cycles look_interval_;
  Warn warn_;
  std::optional<PseudoTerminal> pty_;
  int descriptor_;
  State state_ = State::Unopened;
  bool is_at_terminal_ = false;
  std::string unread_;
};

}  // namespace rvdla::tools
