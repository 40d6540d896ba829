#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "tlm/clock.hpp"

namespace rvdla::sim {

// One direction of a serial line that takes time. Bytes wait their turn, and each arrives at the
// end of its frame. Frames are timed in ticks of the UART's clock, so rounding does not add up.
class SerialLine : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(SerialLine);
  SerialLine(const sc_core::sc_module_name& name, const Clock& clock, Hertz uart_hz);

  void send(std::uint8_t byte, Cycles at);
  bool idle() const { return !on_wire_; }
  std::uint64_t end_tick() const { return end_tick_; }
  // Takes back the byte that is on its way, and those that wait.
  std::deque<std::uint8_t> take_all();

  std::deque<std::uint8_t> waiting;
  // Asked as each frame starts, once its byte has left `waiting`.
  std::function<std::uint64_t()> start_frame;
  // By then the next frame has started.
  std::function<void(std::uint8_t byte, Cycles at)> on_arrival;

 private:
  void send_next();
  void at_frame_end();

  Clock clock_;
  Hertz uart_hz_;
  std::optional<std::uint8_t> on_wire_;
  std::uint64_t end_tick_ = 0;
  sc_core::sc_event frame_ends_;
};

}  // namespace rvdla::sim
