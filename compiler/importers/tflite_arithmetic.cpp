// Operators on pairs of elements, and conversions.

#include "compiler/importers/tflite_integers.hpp"
#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

using Pair = std::array<Value, 2>;

Pair pair_of(Operator& op) { return {op.input(0), op.input(1)}; }

Pair real_pair_of(Operator& op) {
  if (op.is_quantised()) throw Unsupported("it is quantised");
  return pair_of(op);
}

Value function(Builder& build, std::uint32_t which, const Value& x) {
  return build.function({which, 0, 0}, x);
}

// Both operands move left by `headroom` bits, and come to twice the larger scale, which is
// returned.
double to_common_scale(Operator& op, std::uint32_t headroom, rvdla_rescaled_config& config) {
  const double common = 2 * std::max(op.format(0).step(), op.format(1).step());
  config.headroom = headroom;
  config.first = scale_of(op.format(0).step() / common);
  config.second = scale_of(op.format(1).step() / common);
  return common;
}

// The exponent, if the scale is as near a power of two as TensorFlow Lite asks.
std::optional<int> exponent_of(const Format& format) {
  const float exponent = std::log2(format.scale);
  if (std::abs(exponent - std::round(exponent)) >= 1e-3F) return std::nullopt;
  return std::lround(exponent);
}

rvdla_rescaled_config wide_sum_of(Operator& op, bool may_shift) {
  rvdla_rescaled_config config{};
  config.operation = op.code == Code::ADD ? RVDLA_RESCALED_ADD : RVDLA_RESCALED_SUB;
  const Format out = op.result_format();
  config.range = in_format(op.activation_range(), out);
  const std::optional<int> first = exponent_of(op.format(0));
  const std::optional<int> second = exponent_of(op.format(1));
  const std::optional<int> result = exponent_of(out);
  if (may_shift && first && second && result) {
    config.first = power_of_two(*first - *result);
    config.second = power_of_two(*second - *result);
    config.result = power_of_two(0);
    return config;
  }
  constexpr std::uint32_t kHeadroom = 15;
  const double common = to_common_scale(op, kHeadroom, config);
  config.result = scale_of(common / std::ldexp(out.step(), kHeadroom));
  return config;
}

Value scaled_once(Operator& op, std::uint32_t operation, const Pair& pair, float factor) {
  rvdla_rescaled_config config{};
  config.operation = operation;
  config.result = signed_scale(op.build, factor);
  config.range = in_format(op.activation_range(), op.result_format());
  return rescaled(op.build, config, pair[0], pair[1], op.result_format());
}

// Elements of 8 bits are compared as whole numbers of 1/256.
Value comparable(Operator& op, std::size_t position) {
  const TfliteTensor& source = op.stated(position);
  Value x = op.any(position);
  if (!source.is_quantised() || source.type == Type::INT16 || source.scales.empty()) return x;
  rvdla_rescaled_config config{};
  config.operation = RVDLA_RESCALED_ADD;
  config.headroom = 8;
  config.first = scale_of(op.format(position).step());
  config.result = power_of_two(0);
  return rescaled(op.build, config, x, x, Format::int32());
}

// The format in which an element stands for its own integer.
Format as_integers(Type type) {
  if (type == Type::INT16) return Format::sa16(1, 0);
  return Format::sa8(1, type == Type::UINT8 ? INT8_MIN : 0);
}

}  // namespace

Results add_or_subtract(Operator& op) {
  const bool may_shift = op.options.flag("pot_scale_int16");
  const auto [a, b] = pair_of(op);
  if (op.result().type == Type::INT16)
    return {rescaled(op.build, wide_sum_of(op, may_shift), a, b, op.result_format())};
  return {op.activated(op.build.elementwise(op.variant, a, b))};
}

Results multiply(Operator& op) {
  const Pair pair = pair_of(op);
  if (op.result().type != Type::INT16)
    return {op.activated(op.build.elementwise(RVDLA_KERNEL_ELTWISE_MUL, pair[0], pair[1]))};
  const float factor = op.format(0).scale * op.format(1).scale / op.result_format().scale;
  return {scaled_once(op, RVDLA_RESCALED_MUL, pair, factor)};
}

Results divide(Operator& op) {
  const Pair pair = pair_of(op);
  if (op.is_quantised()) {
    const float factor = op.format(0).scale / (op.format(1).scale * op.result_format().scale);
    return {scaled_once(op, RVDLA_RESCALED_DIV, pair, factor)};
  }
  Value quotient = op.build.binary(RVDLA_BINARY_DIV, pair[0], pair[1]);
  if (op.result().is_plain()) quotient = function(op.build, RVDLA_FUNCTION_TRUNC, quotient);
  return {op.activated(quotient)};
}

Results add_all(Operator& op) {
  if (op.is_quantised()) throw Unsupported("it is quantised");
  Value sum = op.input(0);
  for (std::size_t i = 1; i < op.inputs(); ++i)
    sum = op.build.elementwise(RVDLA_KERNEL_ELTWISE_ADD, sum, op.input(i));
  return {sum};
}

Results squared_difference(Operator& op) {
  const auto [a, b] = pair_of(op);
  if (!op.is_quantised()) {
    const Value difference = op.build.elementwise(RVDLA_KERNEL_ELTWISE_SUB, a, b);
    return {op.build.elementwise(RVDLA_KERNEL_ELTWISE_MUL, difference, difference)};
  }
  const Format out = op.result_format();
  // The square must fit 32 bits.
  const int headroom = out.is_sa8() ? 7 : 0;
  rvdla_rescaled_config config{};
  config.operation = RVDLA_RESCALED_SQUARED_DIFFERENCE;
  const double common = to_common_scale(op, headroom, config);
  config.result = scale_of(common * common / std::ldexp(out.step(), 2 * headroom));
  config.range = in_format({}, out);
  return {rescaled(op.build, config, a, b, out)};
}

Results extreme(Operator& op) {
  const Value a = op.raw_or_real(0);
  return {op.build.elementwise(op.variant, a, op.raw_or_real(1))};
}

Results real_binary(Operator& op) {
  const auto [a, b] = real_pair_of(op);
  return {op.build.binary(op.variant, a, b)};
}

Results floor_divide(Operator& op) {
  const auto [a, b] = real_pair_of(op);
  return {function(op.build, RVDLA_FUNCTION_FLOOR, op.build.binary(RVDLA_BINARY_DIV, a, b))};
}

Results compare(Operator& op) {
  op.require_type(1, op.stated(0).type);
  if (op.stated(0).type == Type::INT16 && op.format_if_any(0) != op.format_if_any(1))
    throw Unsupported("it compares 16-bit elements of two scales");
  Pair pair{comparable(op, 0), comparable(op, 1)};
  if (op.code == Code::GREATER || op.code == Code::GREATER_EQUAL) std::swap(pair[0], pair[1]);
  return {op.build.binary(op.variant, pair[0], pair[1])};
}

Results logical_not(Operator& op) {
  op.require_type(0, Type::BOOL);
  return {op.build.binary(RVDLA_BINARY_EQUAL, op.input(0), op.build.constant({}, {0}))};
}

Results select(Operator& op) {
  op.require_type(0, Type::BOOL);
  Value condition = op.any(0);
  const Value if_true = op.raw(1);
  // The first version lays a vector along the first axis, rather than the last.
  if (op.code == Code::SELECT && condition.rank() == 1 && if_true.rank() > 1) {
    Dims dims(if_true.dims.size(), 1);
    dims[0] = condition.dims[0];
    condition = op.build.reshape(condition, dims);
  }
  return {op.build.select(condition, if_true, op.raw(2))};
}

Results quantise(Operator& op) {
  const TfliteTensor& from = op.stated(0);
  const TfliteTensor& to = op.result();
  const Value x = op.any(0);
  if (from.type != Type::INT32 && to.type != Type::INT32) {
    op.result_format();
    if (from.is_real()) return {dequantised(op.build, x)};
    op.format(0);
    return {x};
  }
  // The graph's int32 has no scale, so the factor is ours to apply.
  for (const TfliteTensor* side : {&from, &to}) {
    if (side->is_real() || side->scales.size() != 1 ||
        (side->is_plain() && side->zero_points[0] != 0))
      throw Unsupported("with int32 it needs a scale on each side, and no zero point on that one");
  }
  const double factor = static_cast<double>(from.scales[0]) / to.scales[0];
  return {rectified(op.build, x, {factor, factor, {}}, op.result_format_if_any().value())};
}

Results dequantise(Operator& op) {
  if (op.result().type != Type::FLOAT32 || op.stated(0).is_plain())
    throw Unsupported("it takes 32-bit integers, or gives no reals");
  op.build.require(op.stated(0).is_real() || !op.stated(0).scales.empty(),
                   "its input has no scale");
  return {op.reals(0)};
}

Results cast(Operator& op) {
  // The tensors say the same.
  op.options.ignore({"in_data_type", "out_data_type"});
  Builder& build = op.build;
  const TfliteTensor& from = op.stated(0);
  const TfliteTensor& to = op.result();
  if (from.type == to.type) return {op.raw(0)};
  Value x = op.any(0);
  if (from.is_quantised()) x = relabelled(build, x, op.format_if_any(0), as_integers(from.type));
  if (to.type == Type::BOOL)
    return {build.binary(RVDLA_BINARY_NOT_EQUAL, x, build.constant({}, {0}))};
  if (to.is_real()) return {x};
  if (from.is_real()) x = function(build, RVDLA_FUNCTION_TRUNC, x);
  if (to.is_plain()) return {x};

  const Format integers = as_integers(to.type);
  if (!from.is_real() && from.type != Type::BOOL) {
    // An integer that does not fit wraps.
    const Value least =
        build.constant({}, {static_cast<float>(integers.min() - integers.zero_point)});
    const Value count =
        build.constant({}, {static_cast<float>(integers.max() - integers.min() + 1)});
    const Value above = build.binary(RVDLA_BINARY_SUB, x, least);
    x = build.binary(RVDLA_BINARY_ADD, build.binary(RVDLA_BINARY_FLOOR_MOD, above, count), least);
  }
  return {relabelled(build, build.quantised(x, integers), integers, op.result_format_if_any())};
}

}  // namespace rvdla::compiler::lite
