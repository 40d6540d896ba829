#pragma once

#include <algorithm>

#include "compiler/operators/evaluate.hpp"

namespace rvdla::compiler {

// Whether its output must have the format of its input.
inline bool keeps_format(const Node& node) {
  return node.as<Pooling>() != nullptr || node.as<Permute>() != nullptr ||
         node.as<Reshape>() != nullptr || node.as<Pad>() != nullptr;
}

// Widens a range to hold the values.
inline Range covering(const float* values, std::size_t count, Range range = {0, 0}) {
  for (std::size_t i = 0; i < count; ++i)
    range = {std::min(range.min, values[i]), std::max(range.max, values[i])};
  return range;
}

inline double magnitude_of(const Range& range) {
  return std::max(std::abs(range.min), std::abs(range.max));
}

// The most with which `magnitude` fits an integer of `bits` bits, within what kernels take.
inline std::int32_t fractional_bits_for(double magnitude, int bits) {
  const double most = std::floor(std::log2((std::ldexp(1.0, bits - 1) - 1) / magnitude));
  return static_cast<std::int32_t>(std::clamp(most, -16.0, 2.0 * bits - 1));
}

// The finest format that holds a range, which must include zero.
inline Format format_for(const Range& range, std::uint32_t type) {
  if (type == RVDLA_TYPE_FX16) return Format::fx16(fractional_bits_for(magnitude_of(range), 16));
  constexpr double kLeastScale = 1e-12;
  const double scale = std::max((double{range.max} - range.min) / 255, kLeastScale);
  return Format::sa8(static_cast<float>(scale),
                     static_cast<std::int32_t>(std::lround(-range.min / scale)) + INT8_MIN);
}

}  // namespace rvdla::compiler
