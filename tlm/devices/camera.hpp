#pragma once

#include <array>

#include "models/camera/capture_monitor.hpp"
#include "tlm/camera_config.hpp"
#include "tlm/devices/gpio.hpp"
#include "tlm/devices/pin_waves.hpp"

namespace rvdla::sim {

// The sensor, wired to the GPIO pins.
class Camera : public PinPeer {
 public:
  Camera(const Clock& clock, const CameraConfig& config);

  camera::Ov7670& sensor() { return sensor_; }
  camera::CaptureMonitor& monitor() { return monitor_; }
  void next_picture(Cycles at);
  void show(camera::Scenes scenes, Cycles at);
  void disconnect(Cycles at);
  void end_waves(Cycles at);

  // The capture peripheral looks ahead at the pins, so it must be told when they take a new course.
  std::function<void(Cycles)> before_change;
  std::function<void(Cycles)> after_change;

  void drive(std::uint32_t high, std::uint32_t driven, Cycles at) override;
  Levels sample(Cycles at, bool peeking) override;

 private:
  template <typename Change>
  void change(Cycles at, Change make);

  rvdla_wiring wiring_;
  std::array<std::uint32_t, 256> data_levels_{};  // By byte.
  camera::Ov7670 sensor_;
  camera::CaptureMonitor monitor_;
  std::optional<PinWaves> waves_;
  bool sioc_ = true;
  bool siod_ = true;
};

}  // namespace rvdla::sim
