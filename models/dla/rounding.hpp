#pragma once

// How results are brought to their type. docs/arithmetic.md states each rule.

#include <algorithm>
#include <cstdint>
#include <limits>

#include "spec/commands.h"

namespace rvdla::dla {

// To the nearest, with halves up.
constexpr std::int64_t shift_rounding_up(std::int64_t value, unsigned shift) {
  return (value + ((std::int64_t{1} << shift) >> 1)) >> shift;
}

// Rounds twice: the product's upper half with halves up, then the shift with halves away from zero.
inline std::int64_t rescale(std::int32_t value, const rvdla_scale& scale) {
  const int exponent = std::clamp(scale.exponent, -31, 31);
  const std::int64_t raised = std::clamp<std::int64_t>(
      value * (std::int64_t{1} << std::max(exponent, 0)), INT32_MIN, INT32_MAX);
  const std::int64_t high = shift_rounding_up(raised * scale.multiplier, 31);
  const unsigned shift = std::max(-exponent, 0);
  // One less turns a negative value's half from up to down, which is away from zero.
  const bool halves_go_down = high < 0 && shift != 0;
  return shift_rounding_up(high - std::int64_t{halves_go_down}, shift);
}

// A range for results. Passing an end of it is a saturation if that end is also the type's, unless
// it is the zero of a ReLU.
class Clamp {
 public:
  template <typename Element>
  static Clamp of(std::int64_t min, std::int64_t max, std::int64_t zero_point) {
    using Limits = std::numeric_limits<Element>;
    Clamp clamp(min, max);
    if (min == Limits::min() && min != zero_point) clamp.floor_ = min;
    if (max == Limits::max()) clamp.ceiling_ = max;
    return clamp;
  }

  std::int64_t operator()(std::int64_t value) const {
    const std::int64_t raised = value < min_ ? min_ : value;
    return raised > max_ ? max_ : raised;
  }
  bool saturates(std::int64_t value) const { return (value < floor_) | (value > ceiling_); }

 private:
  Clamp(std::int64_t min, std::int64_t max) : min_(min), max_(max) {}

  std::int64_t min_;
  std::int64_t max_;
  // A value beyond these is a saturation.
  std::int64_t floor_ = INT64_MIN;
  std::int64_t ceiling_ = INT64_MAX;
};

}  // namespace rvdla::dla
