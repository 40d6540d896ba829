#pragma once

#include <cstdint>

#include "spec/units.hpp"

namespace rvdla::memory {

// The cycles, from `first` up to `end`, in which the core took a port from the masters. There is a
// byte of 0 or 1 for each. Later cycles are at lower addresses, since the core counts them down.
struct TakenCycles {
  bool holds(Cycles cycle) const {
    return cycle >= first && cycle < end && *(at_first - (cycle - first)) != 0;
  }

  const std::uint8_t* at_first = nullptr;
  Cycles first = 0;
  Cycles end = 0;
};

}  // namespace rvdla::memory
