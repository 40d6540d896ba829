#include "tlm/devices/camera.hpp"

#include "spec/registers.h"

namespace rvdla::sim {

void Camera::show(std::vector<camera::Picture> pictures) {
  pictures_ = std::move(pictures);
  shown_ = 0;
  next_picture();
}

void Camera::next_picture() {
  if (shown_ < pictures_.size()) sensor_.show(pictures_[shown_++]);
}

void Camera::drive(std::uint32_t high, std::uint32_t driven, Cycles at) {
  const auto pulled_up = [levels = high | ~driven](unsigned pin) {
    return (levels >> pin & 1) != 0;
  };
  sensor_.set_sccb(pulled_up(RVDLA_PIN_SIOC), pulled_up(RVDLA_PIN_SIOD), at);
}

PinPeer::Levels Camera::sample(Cycles at) {
  const camera::Pins pins = sensor_.pins(at);
  const auto on = [](std::uint32_t value, unsigned pin) { return value << pin; };
  return {on(pins.data, RVDLA_PIN_D0) | on(pins.pclk, RVDLA_PIN_PCLK) |
              on(pins.href, RVDLA_PIN_HREF) | on(pins.vsync, RVDLA_PIN_VSYNC) |
              on(1, RVDLA_PIN_SIOC) | on(!pins.siod_low, RVDLA_PIN_SIOD),
          pins.stable_until};
}

}  // namespace rvdla::sim
