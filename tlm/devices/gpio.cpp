#include "tlm/devices/gpio.hpp"

#include "spec/registers.h"

namespace rvdla::sim {

Gpio::Gpio(const sc_core::sc_module_name& name, const Clock& clock, std::uint32_t peer_pins)
    : RegisterDevice(name, clock), interrupt("interrupt", clock), peer_pins_(peer_pins) {
  add(RVDLA_GPIO_INPUT).reads([this](Access& access) {
    const PinPeer::Levels levels = pins->sample(access.at, access.peeking);
    access.stable_until = levels.stable_until;
    return levels_with(levels.high);
  });
  add(RVDLA_GPIO_OUTPUT).holds(&output_);
  add(RVDLA_GPIO_DIRECTION).holds(&direction_);
  add(RVDLA_GPIO_SET).writes([this](Access&, std::uint32_t bits) { output_ |= bits; });
  add(RVDLA_GPIO_CLEAR).writes([this](Access&, std::uint32_t bits) { output_ &= ~bits; });
  add(RVDLA_GPIO_ON_RISE)
      .reads([this](Access&) { return on_rise_; })
      .writes(
          [this](Access& access, std::uint32_t bits) { choose_edges(on_rise_, bits, access.at); });
  add(RVDLA_GPIO_ON_FALL)
      .reads([this](Access&) { return on_fall_; })
      .writes(
          [this](Access& access, std::uint32_t bits) { choose_edges(on_fall_, bits, access.at); });
  add(RVDLA_GPIO_EDGES)
      .reads([this](Access&) { return edges_; })
      .writes([this](Access&, std::uint32_t bits) { edges_ &= ~bits; });

  SC_METHOD(at_peer_change);
  sensitive << peer_changes_;
  dont_initialize();
}

void Gpio::drive_from_outside(unsigned pin, bool high, Cycles at) {
  from_outside_ &= ~(1U << pin);
  if (high) from_outside_ |= 1U << pin;
  update(at);
}

std::uint32_t Gpio::levels_with(std::uint32_t from_peer) const {
  return ((from_peer | from_outside_) & ~direction_) | (output_ & direction_);
}

// What a pin did before it was watched does not count.
void Gpio::choose_edges(std::uint32_t& pins_to_watch, std::uint32_t value, Cycles at) {
  pins_to_watch = value;
  last_levels_ = levels_with(pins->sample(at, /*peeking=*/true).high);
}

// The peer has no events of its own. While one of its pins is watched, each of its changes gets
// one.
void Gpio::look_for_edges(Cycles at) {
  PinPeer::Levels peer{0, kNever};
  if (((on_rise_ | on_fall_) & peer_pins_) != 0) peer = pins->sample(at, /*peeking=*/true);
  const std::uint32_t levels = levels_with(peer.high);
  edges_ |= levels & ~last_levels_ & on_rise_;
  edges_ |= ~levels & last_levels_ & on_fall_;
  last_levels_ = levels;
  interrupt.set(edges_ != 0, at);

  peer_changes_.cancel();
  if (peer.stable_until < clock().limit()) peer_changes_.notify(clock().until(peer.stable_until));
}

void Gpio::update(Cycles at) {
  pins->drive(output_, direction_, at);
  look_for_edges(at);
  const std::uint32_t high = levels_with(0);
  if (high == reported_) return;
  reported_ = high;
  on_change(high, at);
}

}  // namespace rvdla::sim
