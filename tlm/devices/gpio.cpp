#include "tlm/devices/gpio.hpp"

#include "spec/registers.h"

namespace rvdla::sim {

Gpio::Gpio(const sc_core::sc_module_name& name, const Clock& clock) : RegisterDevice(name, clock) {
  add(RVDLA_GPIO_INPUT).reads([this](Access& access) {
    const PinPeer::Levels levels = pins->sample(access.at, access.peeking);
    access.stable_until = levels.stable_until;
    return (levels.high & ~direction_) | (output_ & direction_);
  });
  add(RVDLA_GPIO_OUTPUT).holds(&output_);
  add(RVDLA_GPIO_DIRECTION).holds(&direction_);
  add(RVDLA_GPIO_SET).writes([this](Access&, std::uint32_t bits) { output_ |= bits; });
  add(RVDLA_GPIO_CLEAR).writes([this](Access&, std::uint32_t bits) { output_ &= ~bits; });
}

}  // namespace rvdla::sim
