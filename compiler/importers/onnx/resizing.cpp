// Resizing, one axis at a time: each output is a weighted sum of inputs that are gathered.
// Positions are worked out in single precision, since that decides ties in ONNX Runtime.

#include "compiler/importers/onnx/families.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

struct Method {
  std::string mode = "nearest";
  std::string coordinates = "asymmetric";
  std::string rounding;  // Empty: as before operator set 11.
  float cubic_coefficient = 0;
  bool excludes_outside = false;
  bool antialiases = false;
};

struct Stretch {
  std::int64_t inputs = 1;
  std::int64_t outputs = 1;
  float scale = 1;
};

float source_of(const Method& method, const Stretch& axis, std::int64_t output) {
  const auto x = static_cast<float>(output);
  const auto inputs = static_cast<float>(axis.inputs);
  const auto outputs = static_cast<float>(axis.outputs);
  const std::string& name = method.coordinates;
  if (name == "asymmetric") return x / axis.scale;
  if (name == "tf_half_pixel_for_nn") return (x + 0.5F) / axis.scale;
  if (axis.outputs == 1 && (name == "align_corners" || name == "pytorch_half_pixel")) return 0;
  if (name == "align_corners") return x * (inputs - 1) / (outputs - 1);
  float offset = 0;
  if (name == "half_pixel_symmetric") offset = inputs / 2 * (1 - outputs / (axis.scale * inputs));
  return offset + (x + 0.5F) / axis.scale - 0.5F;
}

float nearest(const Method& method, const Stretch& axis, float source) {
  if (method.rounding == "round_prefer_floor") return std::ceil(source - 0.5F);
  if (method.rounding == "round_prefer_ceil") return std::floor(source + 0.5F);
  const bool goes_up = method.rounding == "ceil" || (method.rounding.empty() && axis.scale < 1);
  return goes_up ? std::ceil(source) : std::floor(source);
}

double weight_at(const Method& method, double distance) {
  if (method.mode == "linear") return std::max(1 - distance, 0.0);
  const double a = method.cubic_coefficient;
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  if (distance < 2) return ((a * distance - 5 * a) * distance + 8 * a) * distance - 4 * a;
  return 0;
}

Operand nearest_along(Builder& build, const Method& method, const Operand& x, std::int64_t along,
                      const Stretch& axis) {
  Literal indices = filled(build, {axis.outputs}, kInt64);
  for (std::int64_t i = 0; i < axis.outputs; ++i) {
    const double source = nearest(method, axis, source_of(method, axis, i));
    indices.values[i] = std::clamp(source, 0.0, static_cast<double>(axis.inputs - 1));
  }
  return gathered(build, x, indices, along);
}

Operand interpolated_along(Builder& build, const Method& method, const Operand& x,
                           std::int64_t along, const Stretch& axis) {
  constexpr double kMostReach = 256;
  // Against aliasing, the filter widens as the image shrinks.
  const double narrowing = method.antialiases ? std::min(axis.scale, 1.0F) : 1;
  const double reach = std::ceil((method.mode == "linear" ? 1 : 2) / narrowing);
  if (reach > kMostReach) throw Unsupported("it shrinks too far to filter");
  const auto taps = static_cast<std::int64_t>(2 * reach);
  Literal indices = filled(build, {taps, axis.outputs}, kInt64);
  Literal weights = filled(build, {taps, axis.outputs}, kFloat);
  for (std::int64_t i = 0; i < axis.outputs; ++i) {
    const double source = source_of(method, axis, i);
    double sum = 0;
    for (std::int64_t tap = 0; tap < taps; ++tap) {
      const double position = std::floor(source) - reach + 1 + static_cast<double>(tap);
      const double inside = std::clamp(position, 0.0, static_cast<double>(axis.inputs - 1));
      const bool counts = inside == position || !method.excludes_outside;
      const double weight = counts ? weight_at(method, std::abs(position - source) * narrowing) : 0;
      indices.values[tap * axis.outputs + i] = inside;
      weights.values[tap * axis.outputs + i] = weight;
      sum += weight;
    }
    build.require(std::isnormal(sum), "an output has no input under its filter");
    for (std::int64_t tap = 0; tap < taps; ++tap) weights.values[tap * axis.outputs + i] /= sum;
  }
  std::optional<Operand> result;
  for (std::int64_t tap = 0; tap < taps; ++tap) {
    const Operand row = reshaped(build, sliced(build, weights, 0, {tap, 1, 1}),
                                 aligned({axis.outputs}, along, rank_of(dims_of(x))));
    const Operand taken =
        gathered(build, x, gathered(build, indices, scalar(tap, kInt64), 0), along);
    const Operand term = combined(build, RVDLA_BINARY_MUL, taken, row);
    result = result ? combined(build, RVDLA_BINARY_ADD, *result, term) : term;
  }
  return result.value();
}

Operand resized(const OnnxNode& node, const Method& method, const std::vector<Stretch>& axes) {
  Builder& build = node.build;
  Dims dims;
  dims.reserve(axes.size());
  for (const Stretch& axis : axes) dims.push_back(axis.outputs);
  build.count(dims);
  build.count(node.dims(0));
  const bool interpolates = method.mode != "nearest";
  Operand x = node.operand(0);
  if (interpolates && !type_of(x).is_real()) {
    Value reals = node.value(0);
    reals.host_type = RVDLA_HOST_TYPE_FLOAT32;
    x = reals;
  }
  // From the last, since a copy of short runs costs more, and the array usually grows.
  for (std::int64_t along = rank_of(dims); along-- > 0;) {
    const Stretch& axis = axes[along];
    if (axis.scale == 1 && axis.inputs == axis.outputs) continue;
    x = interpolates ? interpolated_along(build, method, x, along, axis)
                     : nearest_along(build, method, x, along, axis);
  }
  if (!interpolates || type_of(node.operand(0)).is_real()) return x;
  const Value integers = node.value(0);
  Value result = build.quantised(value_of(build, x), build.tensor(integers).format.value());
  result.host_type = integers.host_type;
  return result;
}

Stretch scaled_by(const Builder& build, std::int64_t inputs, double scale) {
  build.require(scale > 0 && scale <= kMaxElements, "it has a scale of {}", scale);
  const auto factor = static_cast<float>(scale);
  return {inputs, static_cast<std::int64_t>(factor * static_cast<float>(inputs)), factor};
}

Operand upsample(const OnnxNode& node) {
  Method method;
  if (node.choice("mode", {"nearest", "linear", "bilinear"}) != "nearest") method.mode = "linear";
  std::vector<double> scales;
  if (node.has(1)) {
    scales = node.literal(1).values;
  } else if (const auto stated = node.floats("scales")) {
    scales.assign(stated->begin(), stated->end());
  }
  const Dims& dims = node.dims(0);
  node.build.require(scales.size() == dims.size(), "it has {} scales for {} dimensions",
                     scales.size(), dims.size());
  std::vector<Stretch> axes(dims.size());
  for (std::size_t i = 0; i < dims.size(); ++i) axes[i] = scaled_by(node.build, dims[i], scales[i]);
  return resized(node, method, axes);
}

void stretch_by_scales(const OnnxNode& node, const Method& method, const Dims& chosen,
                       std::vector<Stretch>& axes) {
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    Stretch& axis = axes[chosen[i]];
    axis = scaled_by(node.build, axis.inputs, node.literal(2).values[i]);
    const float exact = axis.scale * static_cast<float>(axis.inputs);
    if (method.coordinates == "align_corners" && exact - static_cast<float>(axis.outputs) > 1e-3F)
      throw Unsupported(
          "it aligns corners at a scale that gives no whole size, where runtimes differ");
  }
}

void stretch_to_sizes(const OnnxNode& node, const std::string& policy, const Dims& chosen,
                      std::vector<Stretch>& axes) {
  const Dims sizes = node.literal(3).integers();
  node.build.count(sizes);
  std::set<float> scales;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    Stretch& axis = axes[chosen[i]];
    axis.outputs = sizes[i];
    axis.scale = static_cast<float>(axis.outputs) / static_cast<float>(axis.inputs);
    scales.insert(axis.scale);
  }
  if (policy == "stretch") return;
  for (const std::int64_t along : chosen) {
    Stretch& axis = axes[along];
    axis.scale = policy == "not_larger" ? *scales.begin() : *scales.rbegin();
    axis.outputs = std::llround(axis.scale * static_cast<float>(axis.inputs));
  }
}

Operand resize(const OnnxNode& node) {
  if (node.opset < 11) return upsample(node);
  Builder& build = node.build;
  const Method method{
      node.choice("mode", {"nearest", "linear", "cubic"}),
      node.choice("coordinate_transformation_mode",
                  {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                   "asymmetric", "tf_half_pixel_for_nn"}),
      node.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}),
      node.real("cubic_coeff_a", -0.75F),
      node.flag("exclude_outside"),
      node.flag("antialias")};
  const std::string policy =
      node.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  // Only tf_crop_and_resize has a region, or a place outside it.
  node.ignore_input(1);
  node.ignore("extrapolation_value");

  const Dims& dims = node.dims(0);
  build.count(dims);
  Dims chosen = node.integers("axes").value_or(axes_between(0, rank_of(dims)));
  for (std::int64_t& axis : chosen) axis = build.axis(axis, rank_of(dims));
  const std::size_t scales = node.has(2) ? node.literal(2).values.size() : 0;
  const std::size_t sizes = node.has(3) ? node.literal(3).values.size() : 0;
  build.require(std::min(scales, sizes) == 0 && scales + sizes == chosen.size() && !chosen.empty(),
                "it has {} scales and {} sizes for {} axes", scales, sizes, chosen.size());
  std::vector<Stretch> axes(dims.size());
  for (std::size_t i = 0; i < dims.size(); ++i) axes[i] = {dims[i], dims[i], 1};
  if (scales != 0) {
    stretch_by_scales(node, method, chosen, axes);
  } else {
    stretch_to_sizes(node, policy, chosen, axes);
  }
  return resized(node, method, axes);
}

}  // namespace

OnnxFamily resizing() { return {"resizing", {{"Resize", resize}, {"Upsample", upsample}}}; }

}  // namespace rvdla::compiler::from_onnx
