#include "tools/settings/camera.hpp"

#include <array>
#include <cstring>

#include "support/error.hpp"

namespace rvdla::tools {
namespace {

// In the order of CameraPins and of rvdla_wiring.
using Pins = std::array<std::uint8_t, 13>;
constexpr Pins kContiguous{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 16, 17};
// The Arduino Nano 33 BLE has no eight port bits in a row.
constexpr Pins kNano33{2, 3, 10, 11, 12, 13, 14, 15, 4, 5, 21, 16, 17};

rvdla_wiring wiring_of(const settings::Camera& camera) {
  Pins pins = camera.wiring() == settings::Camera::nano33 ? kNano33 : kContiguous;
  const auto* fields = settings::CameraPins::descriptor();
  const auto* reflection = settings::CameraPins::GetReflection();
  for (int i = 0; i < fields->field_count(); ++i) {
    if (reflection->HasField(camera.pins(), fields->field(i)))
      pins[i] = reflection->GetUInt32(camera.pins(), fields->field(i));
    for (int other = 0; other < i; ++other) {
      if (pins[other] != pins[i]) continue;
      throw InputError("camera.pins: {} and {} are both on bit {}", fields->field(other)->name(),
                       fields->field(i)->name(), pins[i]);
    }
  }
  rvdla_wiring wiring{};
  std::memcpy(&wiring, pins.data(), pins.size());
  return wiring;
}

}  // namespace

sim::CameraConfig camera_config(const settings::Platform& platform) {
  const settings::Faults& faults = platform.faults();
  return {platform.camera().xclk_hz(),
          wiring_of(platform.camera()),
          faults.has_camera_disconnected_at() ? faults.camera_disconnected_at() : kNever,
          {}};
}

CameraSettings camera_settings(const settings::Camera& camera) {
  if (camera.pll() != 1 && (camera.pll() < 4 || camera.pll() % 2 != 0))
    throw InputError("camera.pll is {}, but must be 1, 4, 6 or 8", camera.pll());
  if (camera.has_scene_fps() && camera.scene_fps() < 0.001)
    throw InputError("camera.scene_fps is {}, but must be at least 0.001", camera.scene_fps());
  CameraSettings result;
  if (camera.has_format()) result.pixel_format = camera.format() - 1;
  if (camera.has_resolution()) result.resolution = camera.resolution() - 1;
  result.clock_divider = camera.clock_divider();
  result.pll = camera.pll();
  result.strategy = camera.strategy() - 1;
  result.test_pattern = camera.test_pattern() - 1;
  result.scene_fps = camera.scene_fps();
  return result;
}

}  // namespace rvdla::tools
