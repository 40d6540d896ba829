#pragma once

// Scripts of timed inputs. spec/stimulus.proto has their format.

#include <optional>
#include <string>
#include <vector>

#include "tlm/platform.hpp"

namespace rvdla::tools {

struct TimedInput {
  Cycles cycle = 0;
  std::string uart;
  std::optional<unsigned> pin;
  bool high = false;
};

std::vector<TimedInput> read_stimulus(const std::string& path, const sim::PlatformConfig& config);

void schedule(const TimedInput& input, sim::Platform& platform);

}  // namespace rvdla::tools
