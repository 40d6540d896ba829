#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tlm/platform.hpp"

namespace rvdla::tools {

enum class MemoryKind : std::uint8_t { Ram, External };

struct CameraSettings {
  std::optional<std::uint32_t> pixel_format;
  std::optional<std::uint32_t> downsample_log2;
  std::uint32_t clock_divider = 0;  // As in the job: 0 leaves it to the firmware.
};

// The platform file and its overrides, checked.
struct Settings {
  // A memory's size or an axis of the array is zero while it is still to be chosen.
  sim::PlatformConfig platform;
  rvdla_dla_build stated_accelerator{};  // Zero where the user gave no value.
  std::string isa;
  std::string profile;
  CameraSettings camera;
  std::optional<MemoryKind> weights_in;
  std::optional<MemoryKind> activations_in;
  std::string text;  // As a platform file.
};

inline constexpr Bytes kDefaultRamBytes = Bytes{128} << 20;
inline constexpr Bytes kDefaultExternalBytes = Bytes{256} << 20;

// `path` may be empty. Each override is KEY=VALUE.
Settings load_settings(const std::string& path, const std::vector<std::string>& overrides);

// Takes the accelerator from a loadable, unless that contradicts the user.
void adopt_accelerator(const rvdla_dla_build& build, const std::string& origin, Settings& settings);

// Refuses an array that the host could not hold.
void check_accelerator(const rvdla_dla_build& build);

}  // namespace rvdla::tools
