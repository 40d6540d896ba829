#include "tlm/devices/camera.hpp"

namespace rvdla::sim {

Camera::Camera(const Clock& clock, const CameraConfig& config)
    : wiring_(config.wiring), sensor_(clock.hz(), config.xclk_hz), monitor_(sensor_) {
  sensor_.disconnect(config.disconnected_at);
  if (!config.waves.path.empty()) waves_.emplace(config.waves);
  for (std::uint32_t byte = 0; byte < data_levels_.size(); ++byte) {
    for (unsigned bit = 0; bit < 8; ++bit)
      data_levels_[byte] |= (byte >> bit & 1) << wiring_.data[bit];
  }
}

template <typename Change>
void Camera::change(Cycles at, Change make) {
  before_change(at);
  if (waves_) waves_->record_until(at, sensor_, sioc_, siod_);
  make();
  after_change(at);
}

void Camera::next_picture(Cycles at) {
  change(at, [this] { sensor_.next_picture(); });
}

void Camera::show(camera::Scenes scenes, Cycles at) {
  change(at, [&] { sensor_.show(std::move(scenes)); });
}

void Camera::disconnect(Cycles at) {
  change(at, [&] { sensor_.disconnect(at); });
}

void Camera::end_waves(Cycles at) {
  if (!waves_) return;
  waves_->record_until(at, sensor_, sioc_, siod_);
  waves_->close();
}

void Camera::drive(std::uint32_t high, std::uint32_t driven, Cycles at) {
  const auto pulled_up = [levels = high | ~driven](unsigned pin) {
    return (levels >> pin & 1) != 0;
  };
  if (sioc_ == pulled_up(wiring_.sioc) && siod_ == pulled_up(wiring_.siod)) return;
  change(at, [&] {
    sioc_ = pulled_up(wiring_.sioc);
    siod_ = pulled_up(wiring_.siod);
    sensor_.set_sccb(sioc_, siod_, at);
  });
}

PinPeer::Levels Camera::sample(Cycles at, bool peeking) {
  if (!peeking) monitor_.port_read(at);
  const camera::Pins pins = sensor_.pins(at);
  std::uint32_t high = data_levels_[pins.data];
  high |= std::uint32_t{pins.pclk} << wiring_.pclk;
  high |= std::uint32_t{pins.href} << wiring_.href;
  high |= std::uint32_t{pins.vsync} << wiring_.vsync;
  high |= 1U << wiring_.sioc;  // The sensor never pulls this one low.
  high |= std::uint32_t{!pins.siod_low} << wiring_.siod;
  return {high, pins.stable_until};
}

}  // namespace rvdla::sim
