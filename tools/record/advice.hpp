#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "spec/units.hpp"

namespace rvdla::tools {

// The single changes to the platform that would gain most. Each was simulated.
struct Advice {
  struct Change {
    std::string setting;
    std::string from;  // As --set takes them.
    std::string to;
    std::string action;  // Such as "8 more window entries".
    Cycles cycles = 0;
    // To the accelerators. The bytes are those of the scratchpads and the window buffer.
    std::int64_t added_bytes = 0;
    std::int64_t added_multipliers = 0;
    std::int64_t added_luts = 0;
  };

  std::string figure;  // What the cycles are: inference_cycles or cycles.
  Cycles baseline = 0;
  std::size_t simulated = 0;
  std::vector<Change> changes;  // The largest gain first.
};

}  // namespace rvdla::tools
