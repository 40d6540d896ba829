#pragma once

#include <tuple>

#include "models/core/fixed_timing.hpp"

namespace rvdla::core::x64 {

// An instruction's address, and the state in which the pipeline reaches it.
struct Place {
  static constexpr StateTable::Id kAnyState = ~0U;  // Whichever the frame holds.

  Address pc = 0;
  StateTable::Id state = 0;

  bool operator<(const Place& other) const {
    return std::tie(pc, state) < std::tie(other.pc, other.state);
  }
};

}  // namespace rvdla::core::x64
