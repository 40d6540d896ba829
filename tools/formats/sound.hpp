#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "spec/units.hpp"

namespace rvdla::tools {

// A recording, such as a WAV file, as a microphone with this rate gives it: the mean of its
// channels, resampled if its own rate is another. One channel of 16 bits at that rate stays as it
// is.
std::vector<std::int16_t> read_sound(const std::string& path, Hertz rate_hz);

}  // namespace rvdla::tools
