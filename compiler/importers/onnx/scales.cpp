#include "compiler/importers/onnx/scales.hpp"

#include <fmt/format.h>

namespace rvdla::compiler {
namespace from_onnx {
namespace {

std::optional<double> single(const Operand& parameter) {
  const auto* known = std::get_if<Literal>(&parameter);
  if (known == nullptr || known->values.size() != 1) return std::nullopt;
  return known->values[0];
}

// If the scale and the zero point are each one constant, for a type that the graph has.
std::optional<Format> format_of(const Scaling& scaling, const ElementType& type) {
  const std::optional<double> scale = single(scaling.scale);
  const std::optional<double> zero_point = single(scaling.zero_point);
  if (!scale || !zero_point || !plain_format(type).has_scale()) return std::nullopt;
  return scaled_format(type, *scale, *zero_point);
}

// Weights with a scale for each position of one axis can be sa8, if they fit once they are centred.
Operand with_channel_scales(Builder& build, const Literal& integers, const Scaling& scaling) {
  Operand reals = reals_from(build, integers, scaling);
  const auto* scales = std::get_if<Literal>(&scaling.scale);
  if (scales == nullptr || scales->dims.empty() || !std::holds_alternative<Literal>(reals))
    return reals;
  const auto is_scale = [](double scale) { return scale >= 0x1p-126 && scale < 0x1p127; };
  const bool is_by_channel = scales->dims[0] == size_of(build, scales->dims) &&
                             std::all_of(scales->values.begin(), scales->values.end(), is_scale);
  if (!is_by_channel || element_type(integers.type).bits > 8) return reals;
  const Literal centred =
      std::get<Literal>(reals_from(build, integers, {scalar(1), scaling.zero_point}));
  const auto fits = [](double value) { return value >= INT8_MIN && value <= INT8_MAX; };
  if (!std::all_of(centred.values.begin(), centred.values.end(), fits)) return reals;
  Value value = value_of(build, reals);
  value.scales.assign(scales->values.begin(), scales->values.end());
  value.scale_axis = value.rank() - rank_of(scales->dims);
  return value;
}

// The quotient is a true one in single precision, and its halves go to even.
Operand rounded_quotient(Builder& build, const Operand& reals, const Operand& scale) {
  if (!std::holds_alternative<Literal>(reals) || !std::holds_alternative<Literal>(scale)) {
    const Value x = value_of(build, reals);
    return as_integers(build, build.binary(RVDLA_BINARY_DIV, x, value_of(build, scale)), kInt64);
  }
  Literal steps = std::get<Literal>(combined(build, RVDLA_BINARY_DIV, reals, scale));
  steps.type = kInt64;
  for (double& value : steps.values) value = element_type(kInt64).cast(std::nearbyint(value));
  return steps;
}

}  // namespace

Operand spread(Builder& build, const Operand& given, const Dims& dims, const Sharing& sharing) {
  const Dims& own = dims_of(given);
  build.require(sharing.block >= 0, "its block_size is {}", sharing.block);
  if (size_of(build, own) == 1) return reshaped(build, given, {});
  const std::int64_t axis = build.axis(sharing.axis, rank_of(dims));
  if (sharing.block == 0) {
    build.require(own == Dims{dims[axis]}, "it has scales or zero points of ({}) for an axis of {}",
                  fmt::join(own, ", "), dims[axis]);
    return reshaped(build, given, aligned(own, axis, rank_of(dims)));
  }
  Literal blocks = counting(build, dims[axis]);
  for (double& position : blocks.values)
    position = std::floor(position / static_cast<double>(sharing.block));
  Dims needed = dims;
  needed[axis] = (dims[axis] - 1) / sharing.block + 1;
  build.require(own == needed, "it has scales or zero points of ({}), and its blocks need ({})",
                fmt::join(own, ", "), fmt::join(needed, ", "));
  return gathered(build, given, blocks, axis);
}

Scaling scaling_of(const OnnxNode& node, std::size_t first, const Dims& dims,
                   const Sharing& sharing, std::int32_t type) {
  Builder& build = node.build;
  Scaling scaling{spread(build, node.operand(first), dims, sharing), scalar(0, type)};
  if (node.has(first + 1))
    scaling.zero_point = spread(build, node.operand(first + 1), dims, sharing);
  build.require(type_of(scaling.scale).is_real(), "its scale is not real");
  const ElementType& zero = type_of(scaling.zero_point);
  build.require(!zero.is_real() && zero.number != kBool, "its zero point is of type {}", zero.name);
  return scaling;
}

Operand reals_from(Builder& build, const Operand& integers, const Scaling& scaling) {
  const Operand zero_point = converted(build, scaling.zero_point, kFloat);
  Operand centred = converted(build, integers, kFloat);
  if (single(zero_point) != 0) centred = combined(build, RVDLA_BINARY_SUB, centred, zero_point);
  return combined(build, RVDLA_BINARY_MUL, centred, converted(build, scaling.scale, kFloat));
}

Operand dequantised(Builder& build, const Operand& integers, const Scaling& scaling) {
  const ElementType& type = type_of(integers);
  build.require(!type.is_real() && type.number != kBool, "it dequantises elements of type {}",
                type.name);
  const std::optional<Format> format = format_of(scaling, type);
  const auto* literal = std::get_if<Literal>(&integers);
  if (literal != nullptr && !format) return with_channel_scales(build, *literal, scaling);
  if (literal == nullptr && format && build.tensor(std::get<Value>(integers)).format == format) {
    Value reals = std::get<Value>(integers);
    reals.host_type = RVDLA_HOST_TYPE_FLOAT32;
    return reals;
  }
  Operand reals = reals_from(build, integers, scaling);
  if (!format || !(format->scale > 0)) return reals;
  return build.quantised(value_of(build, reals), *format);
}

Operand saturated_steps(Builder& build, const Operand& x, const Scaling& scaling) {
  const ElementType& type = type_of(scaling.zero_point);
  if (const auto* scales = std::get_if<Literal>(&scaling.scale)) {
    build.require(std::count(scales->values.begin(), scales->values.end(), 0) == 0,
                  "it has a scale of 0");
  }
  Operand steps = combined(build, RVDLA_BINARY_ADD, rounded_quotient(build, x, scaling.scale),
                           scaling.zero_point);
  steps = combined(build, RVDLA_BINARY_MAX, steps, scalar(type.least(), kInt64));
  return combined(build, RVDLA_BINARY_MIN, steps, scalar(type.greatest(), kInt64));
}

Operand quantised(Builder& build, const Operand& reals, const Scaling& scaling) {
  const ElementType& type = type_of(scaling.zero_point);
  if (type.bits > 16) throw Unsupported("it quantises to " + std::string(type.name));
  const Operand x = converted(build, reals, kFloat);
  const std::optional<Format> format = format_of(scaling, type);
  if (std::holds_alternative<Value>(x) && format && type.bits >= 8) {
    Value result = build.quantised(std::get<Value>(x), *format);
    result.host_type = type.host_type;
    return result;
  }
  const Operand steps = saturated_steps(build, x, scaling);
  if (std::holds_alternative<Literal>(steps)) return converted(build, steps, type.number);
  // Rounding to the type tells the compiler that this is a quantised model.
  Value result = build.quantised(std::get<Value>(steps), plain_format(type));
  result.host_type = type.host_type;
  return result;
}

}  // namespace from_onnx

Value dequantised(const OnnxNode& node, std::size_t first, std::int64_t axis) {
  using namespace from_onnx;
  const Operand& integers = node.operand(first);
  const Scaling scaling =
      scaling_of(node, first + 1, dims_of(integers), {axis, 0}, type_of(integers).number);
  return value_of(node.build, dequantised(node.build, integers, scaling));
}

Value quantised(const OnnxNode& node, const Value& value, std::size_t first) {
  using namespace from_onnx;
  const Scaling scaling = scaling_of(node, first, value.dims, {}, kUint8);
  return value_of(node.build, quantised(node.build, value, scaling));
}

}  // namespace rvdla::compiler
