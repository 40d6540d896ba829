#pragma once

// What the passes that choose formats share.

#include <algorithm>

#include "compiler/operators/traits.hpp"
#include "compiler/passes/compilation.hpp"

namespace rvdla::compiler {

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

inline Range covering(const Reals& values) { return covering(values.data(), values.size()); }

// Whether the model rounds anything that it computes to sa8 or sa16.
bool is_quantised(const Graph& graph);
// Whether some tensor needs a format that only its values can tell.
bool leaves_formats_open(const Graph& graph);
// The type of the tensors whose format the model leaves open.
std::uint32_t open_type(const Compilation& compilation);
// The format, in fx16 or sa8, for a tensor that has been calibrated.
Format measured_format(const Compilation& compilation, TensorId id, std::uint32_t type);

// The format of an fx16 convolution's weights. There is none if its sums cannot be made to suit its
// input, bias and output.
std::optional<Format> fx16_weight_format(const Graph& graph, const Node& node, const Format& in,
                                         const Format& out);

// A convolution's scales, as a constant.
TensorId add_scales(Graph& graph, const std::vector<rvdla_scale>& scales);

}  // namespace rvdla::compiler
