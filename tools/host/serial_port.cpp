#include "tools/host/serial_port.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <utility>

namespace rvdla::tools {
namespace {

// How long a pipe may be silent before it counts as live.
constexpr int kPatienceMs = 1000;
constexpr int kLookIntervalMs = 10;

}  // namespace

SerialPort::SerialPort(UartSource source, sim::Platform& platform, Hertz clock_hz, Warn warn)
    : platform_(platform),
      look_interval_(first_tick_at(kLookIntervalMs, 1000, clock_hz)),
      warn_(std::move(warn)),
      descriptor_(STDIN_FILENO) {
  if (source == UartSource::None) state_ = State::Ended;
  if (source == UartSource::Pty) {
    descriptor_ = pty_.emplace().descriptor();
    fmt::print(stderr, "rvdla: the UART is on {}\n", pty_->path());
  }
  if (source == UartSource::Stdin || source == UartSource::Pty) {
    platform.listen_to_serial();
    platform.call_at(0, [&platform] { platform.send_serial({}, 0); });
  }
}

std::string SerialPort::take_input(Cycles at) {
  if (state_ == State::Unopened) open(at);
  if (state_ == State::Stream) {
    const bool answered = read_within(kPatienceMs);
    if (!answered) go_live(at);
  }
  return std::exchange(unread_, {});
}

void SerialPort::open(Cycles at) {
  state_ = State::Stream;
  if (isatty(descriptor_) == 0) return;
  if (!pty_) {
    // A job in the background would be stopped if it read its terminal.
    const pid_t foreground = tcgetpgrp(descriptor_);
    if (foreground >= 0 && foreground != getpgrp()) {
      state_ = State::Ended;
      return;
    }
    take_terminal();
  }
  is_at_terminal_ = true;
  go_live(at);
}

// Returns false if neither bytes came nor their end.
bool SerialPort::read_within(int milliseconds) {
  std::fflush(stdout);  // The other side may be waiting for a prompt.
  pollfd input{descriptor_, POLLIN, 0};
  if (poll(&input, 1, milliseconds) <= 0) return false;
  std::array<char, 4096> bytes;
  const ssize_t count = read(descriptor_, bytes.data(), bytes.size());
  if (count > 0) {
    unread_.append(bytes.data(), count);
  } else {
    state_ = State::Ended;
  }
  return true;
}

void SerialPort::go_live(Cycles at) {
  state_ = State::Live;
  const Cycles next = at + look_interval_;
  platform_.call_at(next, [this, next] { look(next); });
}

void SerialPort::look(Cycles at) {
  if (unread_.empty()) {
    const bool is_idle = platform_.awaits_serial(at - look_interval_);
    read_within(is_idle ? kLookIntervalMs : 0);
  }
  if (!unread_.empty() && !is_at_terminal_) {
    warn_(
        "standard input was silent for a second, so the cycle at which the rest of it arrives "
        "depends on the host; use --stimulus for runs that repeat");
  }
  if (state_ == State::Live) go_live(at);
  platform_.send_serial({}, at);
}

}  // namespace rvdla::tools
