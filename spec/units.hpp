#pragma once

#include <cstdint>
#include <limits>

namespace rvdla {

using Cycles = std::uint64_t;   // Of the system clock, since reset or as a duration.
using Address = std::uint32_t;  // In the target's address space.
using Bytes = std::uint64_t;
using Hertz = std::uint64_t;

inline constexpr Cycles kNever = std::numeric_limits<Cycles>::max();

constexpr std::uint64_t ceil_div(std::uint64_t value, std::uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

// Converts a count of periods of one clock to whole periods of another, without overflow.
constexpr std::uint64_t convert_ticks(std::uint64_t ticks, Hertz from, Hertz to) {
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(ticks) * to / from);
}

// The first tick of clock `to` at which clock `from` has counted `ticks`; kNever on overflow.
constexpr std::uint64_t first_tick_at(std::uint64_t ticks, Hertz from, Hertz to) {
  const __uint128_t result = (static_cast<__uint128_t>(ticks) * to + from - 1) / from;
  return result > kNever ? kNever : static_cast<std::uint64_t>(result);
}

}  // namespace rvdla
