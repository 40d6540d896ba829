#include "tlm/devices/host_devices.hpp"

#include "spec/registers.h"

namespace rvdla::sim {

Finisher::Finisher(const sc_core::sc_module_name& name, const Clock& clock)
    : RegisterDevice(name, clock) {
  add(RVDLA_FINISHER_COMMAND)
      .reads([](Access&) { return 0; })
      .writes([this](Access& access, std::uint32_t value) {
        switch (value & 0xffff) {
          case RVDLA_FINISHER_COMMAND_PASS: return on_end(Ending::Exit, 0);
          case RVDLA_FINISHER_COMMAND_FAIL: return on_end(Ending::Exit, value >> 16);
          case RVDLA_FINISHER_COMMAND_RESET: return on_end(Ending::Reset, 0);
          default: access.refused = true;
        }
      });
}

Marker::Marker(const sc_core::sc_module_name& name, const Clock& clock, Host& host)
    : RegisterDevice(name, clock) {
  const auto marks = [this, &host](bool is_phase) {
    return [this, &host, is_phase](Access& access, Address text) {
      const Cycles cycle = Cycles{cycle_[1]} << 32 | cycle_[0];
      access.refused =
          cycle < last_mark_ || cycle > access.at ||
          !(is_phase ? host.mark_phase(text, cycle) : host.mark_layer(access.index, text, cycle));
      if (!access.refused) last_mark_ = cycle;
    };
  };
  add(RVDLA_MARKER_CYCLE_LOW, cycle_.size()).holds(cycle_.data());
  add(RVDLA_MARKER_PHASE).writes(marks(true));
  add(RVDLA_MARKER_LAYER).writes(marks(false));
  add(RVDLA_MARKER_ENGINE_LAYER, RVDLA_MARKER_ENGINE_LAYER_COUNT).writes(marks(false));
  add(RVDLA_MARKER_SATURATIONS).writes([&host](Access&, std::uint32_t count) {
    host.saturated(count);
  });
  add(RVDLA_MARKER_FRAME).writes([this](Access& access, Address record) {
    access.refused = !on_frame(record);
  });
  add(RVDLA_MARKER_EVENT).writes([this](Access& access, std::uint32_t event) {
    switch (event) {
      case RVDLA_MARKER_EVENT_CAPTURE_DONE: return on_capture_done(access.at);
      case RVDLA_MARKER_EVENT_INPUT_DONE: return on_input_done(access.at);
      default: access.refused = true;
    }
  });
}

}  // namespace rvdla::sim
