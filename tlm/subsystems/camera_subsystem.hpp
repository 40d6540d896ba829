#pragma once

#include "tlm/devices/camera.hpp"
#include "tlm/devices/capture.hpp"
#include "tlm/devices/gpio.hpp"
#include "tlm/subsystems/core_complex.hpp"
#include "tlm/subsystems/memories.hpp"

namespace rvdla::sim {

// The sensor and the two devices that read its pins. Firmware's marks say when it captures a frame,
// so that the monitor can follow the capture and the host can save the frame.
class CameraSubsystem {
 public:
  CameraSubsystem(const PlatformConfig& config, CoreComplex& complex, const Memories& memories,
                  Host& host);

  // Returns false unless the address holds the record of a valid frame.
  bool announce_frame(Address record);
  void end_capture(Cycles at);

  Gpio gpio;
  Camera camera;
  Capture capture;

 private:
  CoreComplex& complex_;
  const Memories& memories_;
  Host& host_;
};

}  // namespace rvdla::sim
