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

class Gpio : public RegisterDevice {
 public:
  Gpio(const sc_core::sc_module_name& name, const Clock& clock);

  sc_core::sc_port<PinPeer> pins{"pins"};

 private:
  void update(Cycles at) override { pins->drive(output_, direction_, at); }

  std::uint32_t output_ = 0;
  std::uint32_t direction_ = 0;
};

}  // namespace rvdla::sim
