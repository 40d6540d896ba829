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

// For the receiver's timeout, if the platform gives no clock: the one in QEMU virt's device tree.
constexpr Hertz kQemuClockHz = 3'686'400;
constexpr std::uint64_t kTimeoutFrames = 4;
constexpr std::uint64_t kTicksPerBit = 16;

// Fields of LCR.
constexpr std::uint32_t kWordLength = 0x03;
constexpr std::uint32_t kExtraStop = 0x04;
constexpr std::uint32_t kParity = 0x08;
constexpr std::uint32_t kEightBitsNoParity = 0x03;

// Firmware that only prints reads LSR once for each byte, so a second read shows that it listens.
constexpr std::uint64_t kPollsOfListener = 2;

// A loop that polls must not skip a read that has changed something.
void note_side_effect(Access& access) { access.stable_until = 0; }

}  // namespace

Uart::Uart(const sc_core::sc_module_name& name, const Clock& clock, Host& host, Hertz uart_hz)
    : RegisterDevice(name, clock, Width::Byte),
      interrupt("interrupt", clock),
      host_(host),
      uart_hz_(uart_hz),
      from_host_("from_host", clock, uart_hz),
      to_host_("to_host", clock, uart_hz) {
  const auto ignore = [](Access&, std::uint32_t) {};
  add(RVDLA_UART_DATA)
      .reads([this](Access& access) { return read_data(access); })
      .writes([this](Access& access, std::uint32_t value) { write_data(value, access.at); });
  add(RVDLA_UART_LSR).writes(ignore).reads([this](Access& access) {
    return read_line_status(access);
  });
  add(RVDLA_UART_IER)
      .reads([this](Access&) { return divisor_selected() ? state_.divisor[1] : state_.ier; })
      .writes([this](Access&, std::uint32_t value) { write_interrupt_enable(value); });
  add(RVDLA_UART_IIR)
      .reads([this](Access& access) { return read_identity(access); })
      .writes([this](Access&, std::uint32_t value) { write_fifo_control(value); });
  add(RVDLA_UART_LCR)
      .reads([this](Access&) { return state_.lcr; })
      .writes([this](Access& access, std::uint32_t lcr) {
        state_.lcr_written = true;
        set_controls(lcr, state_.mcr, access.at);
      });
  add(RVDLA_UART_MCR)
      .reads([this](Access&) { return state_.mcr; })
      .writes(
          [this](Access& access, std::uint32_t mcr) { set_controls(state_.lcr, mcr, access.at); });
  add(RVDLA_UART_MSR).writes(ignore).reads([this](Access& access) {
    return read_modem_status(access);
  });
  add(RVDLA_UART_SCRATCH).holds(&scratch_);

  from_host_.start_frame = [this] { return frame_ticks(); };
  from_host_.on_arrival = [this](std::uint8_t byte, Cycles at) {
    if (!in_loopback()) receive(data_bits_of(byte), at);
    update(at);
  };
  to_host_.start_frame = [this] {
    state_.became_empty = to_host_.waiting.empty();
    return frame_ticks();
  };
  to_host_.on_arrival = [this](std::uint8_t byte, Cycles at) {
    sent(data_bits_of(byte), at);
    update(at);
  };

  SC_METHOD(at_timeout);
  sensitive << times_out_;
  dont_initialize();
}

void Uart::send_to_firmware(std::string_view bytes, Cycles at) {
  for (const char byte : bytes) {
    if (is_timed()) {
      from_host_.send(byte, at);
    } else {
      from_host_.waiting.push_back(byte);
    }
  }
  update(at);
}

bool Uart::polled_since(Cycles cycle) const {
  return polls_ > kPollsOfListener && last_poll_ >= cycle;
}

std::vector<Cycles> Uart::finish_sending() {
  std::vector<Cycles> arrivals;
  if (in_loopback()) return arrivals;
  std::uint64_t tick = to_host_.end_tick();
  for (const std::uint8_t byte : to_host_.take_all()) {
    host_.serial_output(static_cast<char>(data_bits_of(byte)));
    arrivals.push_back(first_tick_at(tick, uart_hz_, clock().hz()));
    tick += frame_ticks();
  }
  return arrivals;
}

std::uint32_t Uart::read_data(Access& access) {
  if (divisor_selected()) return state_.divisor[0];
  if (received_.empty()) {
    note_poll(access);
    return state_.fifo_enabled ? 0 : state_.last_received;
  }
  const std::uint8_t byte = received_.front();
  if (!access.peeking) {
    note_side_effect(access);
    received_.pop_front();
    state_.receiver_used = true;
    polls_ = 0;
    restart_timeout(access.at);
  }
  return byte;
}

std::uint32_t Uart::read_identity(Access& access) {
  const std::uint32_t identity = cause(access.at);
  if (identity == RVDLA_UART_IIR_TRANSMIT && !access.peeking) {
    note_side_effect(access);
    state_.became_empty = false;
  }
  return state_.fifo_enabled ? RVDLA_UART_IIR_FIFO | identity : identity;
}

std::uint32_t Uart::read_line_status(Access& access) {
  std::uint32_t status = state_.line_errors;
  if (to_host_.waiting.empty()) status |= RVDLA_UART_LSR_HOLDING_EMPTY;
  if (to_host_.idle()) {
    status |= RVDLA_UART_LSR_IDLE;
    note_poll(access);
  }
  if (!received_.empty()) status |= RVDLA_UART_LSR_DATA_READY;
  if (state_.line_errors != 0 && !access.peeking) {
    note_side_effect(access);
    state_.line_errors = 0;
  }
  return status;
}

std::uint32_t Uart::read_modem_status(Access& access) {
  const std::uint32_t status = modem_inputs() | state_.modem_changes;
  if (state_.modem_changes != 0 && !access.peeking) {
    note_side_effect(access);
    state_.modem_changes = 0;
  }
  return status;
}

void Uart::write_data(std::uint32_t value, Cycles at) {
  if (divisor_selected()) {
    state_.divisor[0] = value;
    return;
  }
  polls_ = 0;
  state_.became_empty = !is_timed();
  if (!is_timed()) {
    sent(value, at);
  } else if (to_host_.waiting.size() < capacity()) {
    to_host_.send(value, at);
  } else {
    ++overruns_.uart_sent;
  }
}

void Uart::write_interrupt_enable(std::uint32_t value) {
  if (divisor_selected()) {
    state_.divisor[1] = value;
    return;
  }
  const std::uint32_t newly_enabled = value & ~state_.ier;
  if ((newly_enabled & RVDLA_UART_IER_TRANSMIT) != 0)
    state_.became_empty = to_host_.waiting.empty();
  if ((value & RVDLA_UART_IER_RECEIVE) != 0 && !in_loopback()) listening_ = true;
  state_.ier = value & 0x0f;
}

void Uart::write_fifo_control(std::uint32_t value) {
  const bool enables = (value & kFifoEnable) != 0;
  // A change of mode empties both FIFOs.
  if (enables != state_.fifo_enabled) value |= kFifoClearReceiver | kFifoClearTransmitter;
  state_.fifo_enabled = enables;
  state_.trigger_level = enables ? kTriggerLevels[value >> 6] : 1;
  if ((value & kFifoClearTransmitter) != 0) {
    to_host_.waiting.clear();
    state_.became_empty = true;
  }
  if ((value & kFifoClearReceiver) != 0) clear_receiver();
}

void Uart::set_controls(std::uint32_t lcr, std::uint32_t mcr, Cycles at) {
  const std::uint32_t inputs_before = modem_inputs();
  const bool was_break = receiving_break();
  state_.lcr = lcr;
  state_.mcr = mcr & 0x1f;

  std::uint32_t changed = inputs_before ^ modem_inputs();
  changed &= ~(modem_inputs() & RVDLA_UART_MSR_RI);  // Only the end of a ring counts.
  state_.modem_changes |= changed >> 4;
  if (receiving_break() && !was_break) {
    sent(0, at);
    state_.line_errors |= RVDLA_UART_LSR_BREAK;
  }
}

void Uart::note_poll(Access& access) {
  if (access.peeking || in_loopback()) return;
  ++polls_;
  last_poll_ = access.at;
  if (listening_) return;
  note_side_effect(access);
  listening_ = polls_ >= kPollsOfListener;
}

void Uart::take_input(Cycles at) {
  std::deque<std::uint8_t>& waiting = from_host_.waiting;
  if (is_timed()) {
    while (listening_ && waiting.empty()) {
      const std::string bytes = host_.serial_input(at);
      if (bytes.empty()) return;
      for (const char byte : bytes) from_host_.send(byte, at);
    }
    return;
  }
  while (!in_loopback() && received_.size() < capacity()) {
    if (listening_ && waiting.empty()) {
      const std::string bytes = host_.serial_input(at);
      waiting.assign(bytes.begin(), bytes.end());
    }
    if (waiting.empty()) return;
    receive(waiting.front(), at);
    waiting.pop_front();
  }
}

void Uart::sent(std::uint8_t byte, Cycles at) {
  if (in_loopback()) {
    state_.receiver_used = true;
    receive(byte, at);
  } else {
    host_.serial_output(static_cast<char>(byte));
  }
}

// An overrun loses the new byte if there is a FIFO, and the old one if not.
void Uart::receive(std::uint8_t byte, Cycles at) {
  if (received_.size() == capacity()) {
    state_.line_errors |= RVDLA_UART_LSR_OVERRUN;
    if (!in_loopback()) ++overruns_.uart_received;
    if (!state_.fifo_enabled) received_.front() = byte;
  } else {
    received_.push_back(byte);
  }
  if (!state_.fifo_enabled) state_.last_received = byte;
  restart_timeout(at);
}

// With no clock, the host's first bytes are there before a driver has set the UART up. It has not
// asked to lose those, so they are received again.
void Uart::clear_receiver() {
  if (!is_timed() && !state_.receiver_used)
    from_host_.waiting.insert(from_host_.waiting.begin(), received_.begin(), received_.end());
  received_.clear();
  restart_timeout(0);
}

void Uart::restart_timeout(Cycles at) {
  times_out_.cancel();
  timeout_at_ = kNever;
  if (!state_.fifo_enabled || received_.empty()) return;
  const Hertz uart_hz = is_timed() ? uart_hz_ : kQemuClockHz;
  timeout_at_ = at + 1 + convert_ticks(kTimeoutFrames * frame_ticks(), uart_hz, clock().hz());
  times_out_.notify(clock().until(timeout_at_));
}

std::size_t Uart::capacity() const { return state_.fifo_enabled ? kFifoBytes : 1; }

// Until firmware chooses one, it is the format that a boot ROM would have left.
std::uint32_t Uart::frame_format() const {
  return is_timed() && state_.lcr_written ? state_.lcr : kEightBitsNoParity;
}

// A start bit, the data, any parity, and one stop bit or two; but one and a half after five bits.
std::uint64_t Uart::frame_ticks() const {
  const std::uint32_t format = frame_format();
  const std::uint64_t data_bits = 5 + (format & kWordLength);
  std::uint64_t ticks = (1 + data_bits + 1) * kTicksPerBit;
  if ((format & kParity) != 0) ticks += kTicksPerBit;
  if ((format & kExtraStop) != 0) ticks += data_bits == 5 ? kTicksPerBit / 2 : kTicksPerBit;
  return ticks * std::max(state_.divisor[1] << 8 | state_.divisor[0], 1U);
}

std::uint8_t Uart::data_bits_of(std::uint8_t byte) const {
  return byte & 0xff >> (3 - (frame_format() & kWordLength));
}

bool Uart::divisor_selected() const { return (state_.lcr & RVDLA_UART_LCR_DLAB) != 0; }

bool Uart::in_loopback() const { return (state_.mcr & RVDLA_UART_MCR_LOOPBACK) != 0; }

bool Uart::receiving_break() const {
  return in_loopback() && (state_.lcr & RVDLA_UART_LCR_BREAK) != 0;
}

std::uint32_t Uart::modem_inputs() const {
  if (!in_loopback()) return RVDLA_UART_MSR_CTS | RVDLA_UART_MSR_DSR | RVDLA_UART_MSR_DCD;
  std::uint32_t inputs = 0;
  if ((state_.mcr & RVDLA_UART_MCR_RTS) != 0) inputs |= RVDLA_UART_MSR_CTS;
  if ((state_.mcr & RVDLA_UART_MCR_DTR) != 0) inputs |= RVDLA_UART_MSR_DSR;
  if ((state_.mcr & RVDLA_UART_MCR_OUT1) != 0) inputs |= RVDLA_UART_MSR_RI;
  if ((state_.mcr & RVDLA_UART_MCR_OUT2) != 0) inputs |= RVDLA_UART_MSR_DCD;
  return inputs;
}

std::uint32_t Uart::cause(Cycles at) const {
  const auto enabled = [this](std::uint32_t bit) { return (state_.ier & bit) != 0; };
  if (enabled(RVDLA_UART_IER_LINE_STATUS) && state_.line_errors != 0)
    return RVDLA_UART_IIR_LINE_STATUS;
  if (enabled(RVDLA_UART_IER_RECEIVE)) {
    if (at >= timeout_at_) return RVDLA_UART_IIR_TIMEOUT;
    if (received_.size() >= state_.trigger_level) return RVDLA_UART_IIR_RECEIVE;
  }
  if (enabled(RVDLA_UART_IER_TRANSMIT) && state_.became_empty) return RVDLA_UART_IIR_TRANSMIT;
  if (enabled(RVDLA_UART_IER_MODEM_STATUS) && state_.modem_changes != 0)
    return RVDLA_UART_IIR_MODEM_STATUS;
  return RVDLA_UART_IIR_NONE;
}

void Uart::update(Cycles at) {
  take_input(at);
  interrupt.set(cause(at) != RVDLA_UART_IIR_NONE, at);
}

void Uart::on_restart(Cycles /*at*/) {
  state_ = {};
  clear_receiver();
  to_host_.take_all();
}

}  // namespace rvdla::sim
