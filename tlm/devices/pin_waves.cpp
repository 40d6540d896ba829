#include "tlm/devices/pin_waves.hpp"

#include <fmt/format.h>

namespace rvdla::sim {

constexpr std::array kNames{"data", "pclk", "href", "vsync", "sioc", "siod"};

PinWaves::PinWaves(const WaveConfig& config)
    : config_(config), file_(config.path), recorded_(config.first) {
  file_.write("$timescale 1ps $end\n$scope module camera $end\n");
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    file_.write(fmt::format("$var wire {} {:c} {} $end\n", i == 0 ? 8 : 1,
                            static_cast<char>('a' + i), kNames[i]));
  }
  file_.write("$upscope $end\n$enddefinitions $end\n");
}

void PinWaves::record_until(Cycles end, camera::Ov7670& sensor, bool sioc, bool siod) {
  while (recorded_ < end && recorded_ <= config_.last) {
    const camera::Pins pins = sensor.pins(recorded_);
    const decltype(levels_) levels{pins.data,  pins.pclk, pins.href,
                                   pins.vsync, sioc,      siod && !pins.siod_low};
    if (levels != levels_) file_.write(fmt::format("#{}\n", recorded_ * config_.period_ps));
    for (std::size_t i = 0; i < levels.size(); ++i) {
      if (levels[i] == levels_[i]) continue;
      const std::string level =
          i == 0 ? fmt::format("b{:b} ", levels[i]) : std::to_string(levels[i]);
      file_.write(level + static_cast<char>('a' + i) + '\n');
    }
    levels_ = levels;
    recorded_ = std::min(pins.stable_until, end);
  }
}

}  // namespace rvdla::sim
