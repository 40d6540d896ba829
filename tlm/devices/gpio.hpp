#pragma once

#include "tlm/register_device.hpp"

namespace rvdla::sim {

// What is wired to the pins. It is asked for levels rather than sending events.
class PinPeer : public virtual sc_core::sc_interface {
 public:
  struct Levels {
    std::uint32_t high;
    Cycles stable_until;
  };

  // The GPIO drives the pins in `driven` to the levels in `high`.
  virtual void drive(std::uint32_t high, std::uint32_t driven, Cycles at) = 0;
  // The levels of the pins that the GPIO does not drive.
  virtual Levels sample(Cycles at, bool peeking) = 0;
};

// A pin that nobody drives is low.
class Gpio : public RegisterDevice {
 public:
  SC_HAS_PROCESS(Gpio);
  // `peer_pins` are those that the peer can drive.
  Gpio(const sc_core::sc_module_name& name, const Clock& clock, std::uint32_t peer_pins = ~0U);

  // The host drives one of the other pins. While the GPIO drives it too, the GPIO wins.
  void drive_from_outside(unsigned pin, bool high, Cycles at);

  sc_core::sc_port<PinPeer> pins{"pins"};
  InterruptLine interrupt;
  // Told of the pins that the GPIO or the host drives high, when those change.
  std::function<void(std::uint32_t high, Cycles at)> on_change = [](std::uint32_t, Cycles) {};

 private:
  std::uint32_t levels_with(std::uint32_t from_peer) const;
  void choose_edges(std::uint32_t& pins_to_watch, std::uint32_t value, Cycles at);
  void look_for_edges(Cycles at);
  void update(Cycles at) override;
  void on_restart(Cycles /*at*/) override { on_rise_ = on_fall_ = edges_ = 0; }
  void at_peer_change() { look_for_edges(clock().now()); }

  std::uint32_t peer_pins_;
  std::uint32_t output_ = 0;
  std::uint32_t direction_ = 0;
  std::uint32_t from_outside_ = 0;
  std::uint32_t reported_ = 0;
  std::uint32_t on_rise_ = 0;
  std::uint32_t on_fall_ = 0;
  std::uint32_t edges_ = 0;
  std::uint32_t last_levels_ = 0;  // Right for the pins that are watched.
  sc_core::sc_event peer_changes_;
};

}  // namespace rvdla::sim
