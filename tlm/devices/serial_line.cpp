#include "tlm/devices/serial_line.hpp"

#include <utility>

namespace rvdla::sim {

SerialLine::SerialLine(const sc_core::sc_module_name& name, const Clock& clock, Hertz uart_hz)
    : sc_module(name), clock_(clock), uart_hz_(uart_hz) {
  SC_METHOD(at_frame_end);
  sensitive << frame_ends_;
  dont_initialize();
}

void SerialLine::send(std::uint8_t byte, Cycles at) {
  waiting.push_back(byte);
  if (!idle()) return;
  end_tick_ = first_tick_at(at, clock_.hz(), uart_hz_);
  send_next();
}

std::deque<std::uint8_t> SerialLine::take_all() {
  if (on_wire_) waiting.push_front(*on_wire_);
  on_wire_.reset();
  frame_ends_.cancel();
  return std::exchange(waiting, {});
}

void SerialLine::send_next() {
  on_wire_ = waiting.front();
  waiting.pop_front();
  end_tick_ += start_frame();
  const Cycles end = first_tick_at(end_tick_, uart_hz_, clock_.hz());
  if (end < clock_.limit()) frame_ends_.notify(clock_.until(end));
}

void SerialLine::at_frame_end() {
  const std::uint8_t byte = on_wire_.value();
  on_wire_.reset();
  if (!waiting.empty()) send_next();
  on_arrival(byte, clock_.now());
}

}  // namespace rvdla::sim
