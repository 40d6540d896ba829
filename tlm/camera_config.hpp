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

// The GPIO pins that are wired to the camera, as a mask.
inline std::uint32_t pins_of(const rvdla_wiring& wiring) {
  std::uint32_t pins = 0;
  for (const unsigned pin : wiring.data) pins |= 1U << pin;
  for (const unsigned pin : {wiring.pclk, wiring.href, wiring.vsync, wiring.sioc, wiring.siod})
    pins |= 1U << pin;
  return pins;
}

}  // namespace rvdla::sim
