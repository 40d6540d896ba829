#pragma once

#include <vector>

#include "models/camera/ov7670.hpp"
#include "tlm/devices/gpio.hpp"

namespace rvdla::sim {

// The sensor on its pins, and the pictures in front of it.
class Camera : public PinPeer {
 public:
  Camera(const Clock& clock, Hertz xclk_hz) : sensor_(clock.hz(), xclk_hz) {}

  void show(std::vector<camera::Picture> pictures);
  // The last picture stays.
  void next_picture();
  const camera::Ov7670& sensor() const { return sensor_; }

  void drive(std::uint32_t high, std::uint32_t driven, Cycles at) override;
  Levels sample(Cycles at) override;

 private:
  camera::Ov7670 sensor_;
  std::vector<camera::Picture> pictures_;
  std::size_t shown_ = 0;
};

}  // namespace rvdla::sim
