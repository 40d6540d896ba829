#pragma once

#include "spec/camera.h"
#include "tlm/rtl/rtl_config.hpp"

namespace rvdla::sim {

struct CameraConfig {
  Hertz xclk_hz = 0;
  rvdla_wiring wiring{};
  Cycles disconnected_at = kNever;
  WaveConfig waves;  // Of its pins, as VCD.
};

}  // namespace rvdla::sim
