#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace rvdla::compiler {

// Real numbers to a Q format: to the nearest, halves away from zero, and saturating.
template <typename Integer>
class Quantiser {
 public:
  explicit Quantiser(std::uint32_t fractional_bits)
      : scale_(std::ldexp(1.0, static_cast<int>(fractional_bits))) {}

  // The value must be finite.
  Integer operator()(double value) {
    using Limits = std::numeric_limits<Integer>;
    const double rounded = std::trunc(value * scale_ + std::copysign(0.5, value));
    if (rounded >= Limits::min() && rounded <= Limits::max()) return static_cast<Integer>(rounded);
    ++saturated_;
    return value < 0 ? Limits::min() : Limits::max();
  }

  std::uint64_t saturated() const { return saturated_; }
  double limit() const { return -(std::numeric_limits<Integer>::min() / scale_); }

 private:
  double scale_;
  std::uint64_t saturated_ = 0;
};

}  // namespace rvdla::compiler
