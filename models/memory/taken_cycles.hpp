#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "spec/units.hpp"

namespace rvdla::memory {

// The cycles, from `first` up to `end`, in which the core took a port from the masters. There is a
// byte of 0 or 1 for each. Later cycles are at lower addresses, since the core counts them down.
struct TakenCycles {
  bool holds(Cycles cycle) const {
    return cycle >= first && cycle < end && *(at_first - (cycle - first)) != 0;
  }

  // How many it holds of the cycles from `from` up to `to`.
  Cycles count(Cycles from, Cycles to) const {
    from = std::max(from, first);
    to = std::min(to, end);
    if (from >= to) return 0;
    const std::uint8_t* byte = at_first - (to - 1 - first);
    const std::uint8_t* const last = at_first - (from - first);
    Cycles taken = 0;
    // The multiplication adds up eight bytes in the top one.
    for (std::uint64_t eight = 0; last - byte >= 7; byte += 8) {
      std::memcpy(&eight, byte, sizeof eight);
      taken += eight * 0x0101010101010101 >> 56;
    }
    for (; byte <= last; ++byte) taken += *byte;
    return taken;
  }

  const std::uint8_t* at_first = nullptr;
  Cycles first = 0;
  Cycles end = 0;
};

}  // namespace rvdla::memory
