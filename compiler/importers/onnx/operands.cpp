// Operands' shapes and types, and how they enter the graph.

#include "compiler/importers/onnx/operands.hpp"

#include <fmt/format.h>

#include <numeric>

#include "support/bytes.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

// The graph's constants are floats, which hold every integer up to this.
constexpr double kLargestExact = 0x1p24;

bool is_within(const Literal& literal, double least, double greatest) {
  return std::all_of(literal.values.begin(), literal.values.end(),
                     [=](double value) { return value >= least && value <= greatest; });
}

Value real_constant(Builder& build, const Literal& literal) {
  std::vector<float> values;
  values.reserve(literal.values.size());
  for (const double value : literal.values) {
    if (std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::max())
      throw Unsupported("a constant is beyond the range of float32");
    values.push_back(static_cast<float>(value));
  }
  return build.constant(literal.dims, std::move(values));
}

Value integer_constant(Builder& build, const Literal& literal, const Format& format) {
  if (!is_within(literal, -kLargestExact, kLargestExact))
    throw Unsupported("an integer constant is beyond 2^24");
  Value value = build.quantised(real_constant(build, literal), format);
  value.host_type = element_type(literal.type).host_type;
  return value;
}

}  // namespace

const Dims& dims_of(const Operand& x) {
  return std::visit([](const auto& array) -> const Dims& { return array.dims; }, x);
}

const ElementType& type_of(const Operand& x) {
  if (const auto* literal = std::get_if<Literal>(&x)) return element_type(literal->type);
  return element_type_of_host(std::get<Value>(x).host_type);
}

std::int64_t size_of(const Builder& build, const Dims& dims) {
  Dims others = dims;
  std::replace(others.begin(), others.end(), 0, 1);
  const auto count = static_cast<std::int64_t>(build.count(others));
  return others == dims ? count : 0;
}

std::int64_t size_of(const Builder& build, const Dims& dims, std::int64_t first, std::int64_t end) {
  return size_of(build, {dims.begin() + first, dims.begin() + end});
}

Dims axes_between(std::int64_t first, std::int64_t end) {
  Dims axes(std::max<std::int64_t>(end - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Dims aligned(Dims dims, std::int64_t axis, std::int64_t rank) {
  dims.resize(std::max(rank_of(dims), rank - axis), 1);
  return dims;
}

Dims broadcast_dims(const Builder& build, const Dims& a, const Dims& b) {
  Dims result = a.size() >= b.size() ? a : b;
  const Dims& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t i = 1; i <= shorter.size(); ++i) {
    std::int64_t& size = result[result.size() - i];
    const std::int64_t other = shorter[shorter.size() - i];
    build.require(size == other || size == 1 || other == 1,
                  "({}) and ({}) cannot be broadcast together", fmt::join(a, ", "),
                  fmt::join(b, ", "));
    if (size == 1) size = other;
  }
  size_of(build, result);
  return result;
}

Literal integer_vector(const Dims& values) {
  return {{rank_of(values)}, kInt64, {values.begin(), values.end()}};
}

Literal filled(const Builder& build, const Dims& dims, std::int32_t type, double value) {
  const std::int64_t count = size_of(build, dims);
  build.require(count <= static_cast<std::int64_t>(kLargestExact),
                "it makes a constant of {} values, and the limit is 2^24", count);
  return {dims, type, std::vector<double>(count, value)};
}

Literal counting(const Builder& build, std::int64_t count, std::int64_t step) {
  Literal result = filled(build, {count}, kInt64);
  for (std::int64_t i = 0; i < count; ++i) result.values[i] = static_cast<double>(i * step);
  return result;
}

Value value_of(Builder& build, const Operand& x) {
  const auto* literal = std::get_if<Literal>(&x);
  if (literal == nullptr) return std::get<Value>(x);
  if (type_of(x).is_real()) return real_constant(build, *literal);
  return integer_constant(build, *literal, plain_format(type_of(x)));
}

Value numbers_of(Builder& build, const Operand& x) {
  Value value = value_of(build, x);
  const ElementType& type = type_of(x);
  if (type.is_real()) return value;
  const Format plain = plain_format(type);
  const Format held = build.tensor(value).format.value_or(plain);
  if (!held.has_scale() || held == plain) return value;
  const Value steps = build.binary(RVDLA_BINARY_DIV, value, build.constant({}, {held.scale}));
  const auto zero = static_cast<float>(held.zero_point - plain.zero_point);
  return as_integers(build, build.binary(RVDLA_BINARY_ADD, steps, build.constant({}, {zero})),
                     type.number);
}

Value int32_of(Builder& build, const Operand& x) {
  const auto* literal = std::get_if<Literal>(&x);
  if (literal == nullptr) return as_integers(build, numbers_of(build, x), type_of(x).number);
  if (is_within(*literal, -kLargestExact, kLargestExact))
    return integer_constant(build, *literal, Format::int32());
  if (!is_within(*literal, INT32_MIN, INT32_MAX))
    throw Unsupported("an integer constant is beyond 32 bits");
  const std::vector<std::int32_t> words(literal->values.begin(), literal->values.end());
  return build.elements(literal->dims, Format::int32(), std::string(bytes_of(words)));
}

Value as_integers(Builder& build, const Value& x, std::int32_t type) {
  Value result = build.quantised(x, Format::int32());
  result.host_type = element_type(type).host_type;
  return result;
}

}  // namespace rvdla::compiler::from_onnx
