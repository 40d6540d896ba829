// Arithmetic on operands: of literals while importing, of integers exactly, and of reals in the
// network's precision.

#include "compiler/importers/onnx/operands.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

bool compares(std::uint32_t operation) {
  return operation >= RVDLA_BINARY_EQUAL && operation <= RVDLA_BINARY_LESS_EQUAL;
}

bool divides(std::uint32_t operation) {
  return operation == RVDLA_BINARY_DIV || operation == RVDLA_BINARY_FLOOR_MOD ||
         operation == RVDLA_BINARY_TRUNC_MOD;
}

double floored_modulus(double x, double y) {
  const double rest = std::fmod(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

double apply(std::uint32_t operation, double x, double y) {
  switch (operation) {
    case RVDLA_BINARY_ADD: return x + y;
    case RVDLA_BINARY_SUB: return x - y;
    case RVDLA_BINARY_MUL: return x * y;
    case RVDLA_BINARY_MIN: return std::min(x, y);
    case RVDLA_BINARY_MAX: return std::max(x, y);
    case RVDLA_BINARY_DIV: return x / y;
    case RVDLA_BINARY_POW: return std::pow(x, y);
    case RVDLA_BINARY_PRELU: return x < 0 ? x * y : x;
    case RVDLA_BINARY_FLOOR_MOD: return floored_modulus(x, y);
    case RVDLA_BINARY_TRUNC_MOD: return std::fmod(x, y);
    case RVDLA_BINARY_EQUAL: return x == y;
    case RVDLA_BINARY_NOT_EQUAL: return x != y;
    case RVDLA_BINARY_LESS: return x < y;
    case RVDLA_BINARY_LESS_EQUAL: return x <= y;
    case RVDLA_BINARY_KEEP_IF: return y != 0 ? x : 0;
    case RVDLA_BINARY_KEEP_UNLESS: return y != 0 ? 0 : x;
    default: throw std::logic_error("no ONNX operator is this binary operation");
  }
}

Literal on_literals(Builder& build, std::uint32_t operation, const Operand& a, const Operand& b,
                    const ElementType& type) {
  const Dims dims = broadcast_dims(build, dims_of(a), dims_of(b));
  Literal result = std::get<Literal>(expanded(build, a, dims));
  const bool is_single = std::get<Literal>(b).values.size() == 1;
  const Literal others = std::get<Literal>(is_single ? b : expanded(build, b, dims));
  result.type = type.number;
  for (std::size_t i = 0; i < result.values.size(); ++i) {
    const double other = others.values[is_single ? 0 : i];
    if (other == 0 && divides(operation))
      build.require(type.is_real(), "it divides an integer by 0");
    result.values[i] = type.cast(apply(operation, result.values[i], other));
  }
  return result;
}

Value on_integers(Builder& build, std::uint32_t operation, Operand a, Operand b,
                  const ElementType& type) {
  const Dims dims = broadcast_dims(build, dims_of(a), dims_of(b));
  Dims called = dims;
  if (dims.size() > RVDLA_TENSOR_MAX_RANK) {
    called = {size_of(build, dims)};
    a = reshaped(build, expanded(build, a, dims), called);
    b = reshaped(build, expanded(build, b, dims), called);
  }
  const rvdla_integer_config config{operation, static_cast<std::uint32_t>(type.bits),
                                    type.kind == ElementType::Kind::Signed};
  const Value result =
      build.call({RVDLA_KERNEL_INTEGER_BINARY, config}, {int32_of(build, a), int32_of(build, b)},
                 {{called, Format::int32()}})[0];
  return std::get<Value>(reshaped(build, as_integers(build, result, type.number), dims));
}

// A product has a kernel for every type, and a pass can fold it into a convolution.
std::optional<Literal> inverse_of(const Operand& divisor) {
  if (!std::holds_alternative<Literal>(divisor)) return std::nullopt;
  Literal inverse = std::get<Literal>(divisor);
  for (double& value : inverse.values) {
    if (!(std::abs(value) > 0x1p-126 && std::abs(value) < 0x1p126)) return std::nullopt;
    value = 1 / value;
  }
  return inverse;
}

Value power(Builder& build, const Value& x, const Operand& exponent) {
  const auto* known = std::get_if<Literal>(&exponent);
  if (known != nullptr && known->values.size() == 1 && known->dims.size() <= x.dims.size()) {
    if (known->values[0] == 1) return x;
    // In f32, since a square needs twice the bits of its root.
    if (known->values[0] == 2) return build.binary(RVDLA_BINARY_MUL, x, x);
    if (known->values[0] == 0.5) return build.function({RVDLA_FUNCTION_SQRT, 0, 0}, x);
  }
  return build.binary(RVDLA_BINARY_POW, x, value_of(build, converted(build, exponent, kFloat)));
}

Value on_reals(Builder& build, std::uint32_t operation, const Operand& a, const Operand& b) {
  static const std::map<std::uint32_t, std::uint32_t> kKernels{
      {RVDLA_BINARY_ADD, RVDLA_KERNEL_ELTWISE_ADD},
      {RVDLA_BINARY_SUB, RVDLA_KERNEL_ELTWISE_SUB},
      {RVDLA_BINARY_MUL, RVDLA_KERNEL_ELTWISE_MUL},
      {RVDLA_BINARY_MIN, RVDLA_KERNEL_ELTWISE_MIN},
      {RVDLA_BINARY_MAX, RVDLA_KERNEL_ELTWISE_MAX}};
  const Value x = value_of(build, a);
  if (operation == RVDLA_BINARY_POW) return power(build, x, b);
  if (operation == RVDLA_BINARY_DIV) {
    if (const std::optional<Literal> inverse = inverse_of(b))
      return build.elementwise(RVDLA_KERNEL_ELTWISE_MUL, x, value_of(build, *inverse));
  }
  const Value y = value_of(build, b);
  if (kKernels.count(operation) != 0) return build.elementwise(kKernels.at(operation), x, y);
  if (operation == RVDLA_BINARY_PRELU) return build.prelu(x, y);
  const Value result = build.binary(operation, x, y);
  return compares(operation) ? as_integers(build, result, kBool) : result;
}

bool is_literal(const Operand& x) { return std::holds_alternative<Literal>(x); }

}  // namespace

Operand combined(Builder& build, std::uint32_t operation, const Operand& a, const Operand& b) {
  const ElementType& type = compares(operation) ? element_type(kBool) : type_of(a);
  if (is_literal(a) && is_literal(b)) return on_literals(build, operation, a, b, type);
  if (type_of(a).is_real() != type_of(b).is_real()) {
    build.require(operation == RVDLA_BINARY_POW, "it has operands of the types {} and {}",
                  type_of(a).name, type_of(b).name);
    return converted(build, on_reals(build, operation, converted(build, a, kFloat), b),
                     type.number);
  }
  if (type_of(a).is_real()) return on_reals(build, operation, a, b);
  return on_integers(build, operation, a, b, type);
}

Operand chosen(Builder& build, const Operand& condition, const Operand& if_true,
               const Operand& if_false) {
  build.require(type_of(condition).number == kBool, "its condition is not of type bool");
  build.require(type_of(if_true).is_real() == type_of(if_false).is_real(),
                "its two choices differ in type");
  const bool is_known = is_literal(condition) && is_literal(if_true) && is_literal(if_false);
  if (!is_known && type_of(if_true).is_real()) {
    const Value test = value_of(build, condition);
    const Value first = value_of(build, if_true);
    Value result = build.select(test, first, value_of(build, if_false));
    result.host_type = RVDLA_HOST_TYPE_FLOAT32;
    return result;
  }
  const Operand kept = combined(build, RVDLA_BINARY_KEEP_IF, if_true, condition);
  return combined(build, RVDLA_BINARY_ADD, kept,
                  combined(build, RVDLA_BINARY_KEEP_UNLESS, if_false, condition));
}

Operand converted(Builder& build, const Operand& x, std::int64_t type) {
  const ElementType& from = type_of(x);
  const ElementType& to = element_type(type);
  if (from.number == to.number) return x;
  if (is_literal(x)) {
    Literal result = std::get<Literal>(x);
    result.type = to.number;
    for (double& value : result.values) value = to.cast(value);
    return result;
  }
  if (to.number == kBool) return combined(build, RVDLA_BINARY_NOT_EQUAL, x, scalar(0, from.number));
  Value value = numbers_of(build, x);
  if (to.is_real()) {
    value.host_type = RVDLA_HOST_TYPE_FLOAT32;
    return value;
  }
  if (element_type_of_host(to.host_type).number != to.number)
    throw Unsupported("it computes elements of type " + std::string(to.name));
  if (from.is_real()) value = build.function({RVDLA_FUNCTION_TRUNC, 0, 0}, value);
  value = as_integers(build, value, to.number);
  const bool fits =
      !from.is_real() && from.least() >= to.least() && from.greatest() <= to.greatest();
  if (fits || to.bits >= 32) return value;
  return on_integers(build, RVDLA_BINARY_ADD, value, scalar(0, to.number), to);
}

}  // namespace rvdla::compiler::from_onnx
