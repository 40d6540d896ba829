#pragma once

#include <array>

#include "models/camera/ov7670.hpp"
#include "support/output.hpp"
#include "tlm/rtl/rtl_config.hpp"

namespace rvdla::sim {

// The camera's pins as a VCD file. They have no events to trace, so it works them out afterwards.
class PinWaves {
 public:
  explicit PinWaves(const WaveConfig& config);

  // Since the last call, the sensor must not have changed, nor the levels that the master leaves on
  // the SCCB wires.
  void record_until(Cycles end, camera::Ov7670& sensor, bool sioc, bool siod);
  void close() { file_.commit(); }

 private:
  WaveConfig config_;
  OutputFile file_;
  Cycles recorded_;
  std::array<int, 6> levels_{-1, -1, -1, -1, -1, -1};
};

}  // namespace rvdla::sim
