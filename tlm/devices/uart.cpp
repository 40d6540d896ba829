#include "tlm/devices/uart.hpp"

#include <algorithm>

#include "spec/registers.h"

namespace rvdla::sim {
namespace {

constexpr std::size_t kFifoBytes = 16;
constexpr std::uint32_t kFifoEnable = 0x01;
constexpr std::uint32_t kFifoClearReceiver = 0x02;
constexpr std::uint32_t kFifoClearTransmitter = 0x04;
constexpr std::array<std::size_t, 4> kTriggerLevels{1, 4, 8, 14};

// The receiver times out after four characters, taken as ten bits each. The clock is the one that
// QEMU virt's device tree states.
constexpr Hertz kUartClockHz = 3'686'400;
constexpr std::uint64_t kTimeoutClocks = std::uint64_t{4} * 10 * 16;

// A loop that polls must not skip a read that has changed something.
void note_side_effect(Access& access) { access.stable_until = 0; }

}  // namespace

Uart::Uart(const sc_core::sc_module_name& name, const Clock& clock, Host& host)
    : RegisterDevice(name, clock, Width::Byte), interrupt("interrupt", clock), host_(host) {
  const auto ignore = [](Access&, std::uint32_t) {};
  add(RVDLA_UART_DATA)
      .reads([this](Access& access) { return read_data(access); })
      .writes([this](Access& access, std::uint32_t value) { write_data(value, access.at); });
  add(RVDLA_UART_LSR).writes(ignore).reads([this](Access& access) {
    return read_line_status(access);
  });
  add(RVDLA_UART_IER)
      .reads([this](Access&) { return divisor_selected() ? divisor_[1] : ier_; })
      .writes([this](Access&, std::uint32_t value) { write_interrupt_enable(value); });
  add(RVDLA_UART_IIR)
      .reads([this](Access& access) { return read_identity(access); })
      .writes([this](Access&, std::uint32_t value) { write_fifo_control(value); });
  add(RVDLA_UART_LCR)
      .reads([this](Access&) { return lcr_; })
      .writes([this](Access& access, std::uint32_t lcr) { set_controls(lcr, mcr_, access.at); });
  add(RVDLA_UART_MCR)
      .reads([this](Access&) { return mcr_; })
      .writes([this](Access& access, std::uint32_t mcr) { set_controls(lcr_, mcr, access.at); });
  add(RVDLA_UART_MSR).writes(ignore).reads([this](Access& access) {
    return read_modem_status(access);
  });
  add(RVDLA_UART_SCRATCH).holds(&scratch_);

  SC_METHOD(at_timeout);
  sensitive << times_out_;
  dont_initialize();
}

std::uint32_t Uart::read_data(Access& access) {
  if (divisor_selected()) return divisor_[0];
  if (received_.empty()) return fifo_enabled_ ? 0 : last_received_;
  const std::uint8_t byte = received_.front();
  if (!access.peeking) {
    note_side_effect(access);
    received_.pop_front();
    restart_timeout(access.at);
  }
  return byte;
}

std::uint32_t Uart::read_identity(Access& access) {
  const std::uint32_t identity = cause(access.at);
  if (identity == RVDLA_UART_IIR_TRANSMIT && !access.peeking) {
    note_side_effect(access);
    became_empty_ = false;
  }
  return fifo_enabled_ ? RVDLA_UART_IIR_FIFO | identity : identity;
}

std::uint32_t Uart::read_line_status(Access& access) {
  std::uint32_t status = RVDLA_UART_LSR_HOLDING_EMPTY | RVDLA_UART_LSR_IDLE | line_errors_;
  if (!received_.empty()) status |= RVDLA_UART_LSR_DATA_READY;
  if (line_errors_ != 0 && !access.peeking) {
    note_side_effect(access);
    line_errors_ = 0;
  }
  return status;
}

std::uint32_t Uart::read_modem_status(Access& access) {
  const std::uint32_t status = modem_inputs() | modem_changes_;
  if (modem_changes_ != 0 && !access.peeking) {
    note_side_effect(access);
    modem_changes_ = 0;
  }
  return status;
}

void Uart::write_data(std::uint32_t value, Cycles at) {
  if (divisor_selected()) {
    divisor_[0] = value;
    return;
  }
  if (in_loopback()) {
    receive(value, at);
  } else {
    host_.console(static_cast<char>(value));
  }
  became_empty_ = true;
}

void Uart::write_interrupt_enable(std::uint32_t value) {
  if (divisor_selected()) {
    divisor_[1] = value;
    return;
  }
  const std::uint32_t newly_enabled = value & ~ier_;
  if ((newly_enabled & RVDLA_UART_IER_TRANSMIT) != 0) became_empty_ = true;
  ier_ = value & 0x0f;
}

void Uart::write_fifo_control(std::uint32_t value) {
  const bool enables = (value & kFifoEnable) != 0;
  // A change of mode empties both FIFOs.
  if (enables != fifo_enabled_) value |= kFifoClearReceiver | kFifoClearTransmitter;
  fifo_enabled_ = enables;
  trigger_level_ = enables ? kTriggerLevels[value >> 6] : 1;
  if ((value & kFifoClearTransmitter) != 0) became_empty_ = true;
  if ((value & kFifoClearReceiver) != 0) {
    received_.clear();
    restart_timeout(0);
  }
}

void Uart::set_controls(std::uint32_t lcr, std::uint32_t mcr, Cycles at) {
  const std::uint32_t inputs_before = modem_inputs();
  const bool was_break = receiving_break();
  lcr_ = lcr;
  mcr_ = mcr & 0x1f;

  std::uint32_t changed = inputs_before ^ modem_inputs();
  changed &= ~(modem_inputs() & RVDLA_UART_MSR_RI);  // Only the end of a ring counts.
  modem_changes_ |= changed >> 4;
  if (receiving_break() && !was_break) {
    receive(0, at);
    line_errors_ |= RVDLA_UART_LSR_BREAK;
  }
}

// An overrun loses the new byte if there is a FIFO, and the old one if not.
void Uart::receive(std::uint8_t byte, Cycles at) {
  const std::size_t capacity = fifo_enabled_ ? kFifoBytes : 1;
  if (received_.size() == capacity) {
    line_errors_ |= RVDLA_UART_LSR_OVERRUN;
    if (!fifo_enabled_) received_.front() = byte;
  } else {
    received_.push_back(byte);
  }
  if (!fifo_enabled_) last_received_ = byte;
  restart_timeout(at);
}

void Uart::restart_timeout(Cycles at) {
  times_out_.cancel();
  timeout_at_ = kNever;
  if (!fifo_enabled_ || received_.empty()) return;
  const std::uint64_t divisor = std::max(divisor_[1] << 8 | divisor_[0], 1U);
  timeout_at_ = at + 1 + convert_ticks(kTimeoutClocks * divisor, kUartClockHz, clock().hz());
  times_out_.notify(clock().until(timeout_at_));
}

bool Uart::divisor_selected() const { return (lcr_ & RVDLA_UART_LCR_DLAB) != 0; }

bool Uart::in_loopback() const { return (mcr_ & RVDLA_UART_MCR_LOOPBACK) != 0; }

bool Uart::receiving_break() const { return in_loopback() && (lcr_ & RVDLA_UART_LCR_BREAK) != 0; }

std::uint32_t Uart::modem_inputs() const {
  if (!in_loopback()) return RVDLA_UART_MSR_CTS | RVDLA_UART_MSR_DSR | RVDLA_UART_MSR_DCD;
  std::uint32_t inputs = 0;
  if ((mcr_ & RVDLA_UART_MCR_RTS) != 0) inputs |= RVDLA_UART_MSR_CTS;
  if ((mcr_ & RVDLA_UART_MCR_DTR) != 0) inputs |= RVDLA_UART_MSR_DSR;
  if ((mcr_ & RVDLA_UART_MCR_OUT1) != 0) inputs |= RVDLA_UART_MSR_RI;
  if ((mcr_ & RVDLA_UART_MCR_OUT2) != 0) inputs |= RVDLA_UART_MSR_DCD;
  return inputs;
}

std::uint32_t Uart::cause(Cycles at) const {
  const auto enabled = [this](std::uint32_t bit) { return (ier_ & bit) != 0; };
  if (enabled(RVDLA_UART_IER_LINE_STATUS) && line_errors_ != 0) return RVDLA_UART_IIR_LINE_STATUS;
  if (enabled(RVDLA_UART_IER_RECEIVE)) {
    if (at >= timeout_at_) return RVDLA_UART_IIR_TIMEOUT;
    if (received_.size() >= trigger_level_) return RVDLA_UART_IIR_RECEIVE;
  }
  if (enabled(RVDLA_UART_IER_TRANSMIT) && became_empty_) return RVDLA_UART_IIR_TRANSMIT;
  if (enabled(RVDLA_UART_IER_MODEM_STATUS) && modem_changes_ != 0)
    return RVDLA_UART_IIR_MODEM_STATUS;
  return RVDLA_UART_IIR_NONE;
}

void Uart::update(Cycles at) { interrupt.set(cause(at) != RVDLA_UART_IIR_NONE, at); }

}  // namespace rvdla::sim
