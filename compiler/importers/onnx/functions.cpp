// Functions of one element.

#include "compiler/importers/compositions.hpp"
#include "compiler/importers/onnx/families.hpp"
#include "compiler/importers/onnx/layers.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

// What is known stays a literal, since shapes are worked out with floors and roots too.
Operand applied(const OnnxNode& node, const rvdla_function_config& function) {
  Value result = apply_function(node.build, function, node.reals(0));
  const Tensor& tensor = node.build.tensor(result);
  if (!node.is_literal(0) || !tensor.is_constant()) return result;
  return Literal{result.dims, node.literal(0).type, {tensor.real.begin(), tensor.real.end()}};
}

Translation plainly(std::uint32_t function) {
  return [function](const OnnxNode& node) { return applied(node, {function, 0, 0}); };
}

// A number of the input's own type.
Literal number(const OnnxNode& node, double value) {
  return scalar(value, type_of(node.operand(0)).number);
}

using OnIntegers = Operand (*)(const OnnxNode&);

Translation also_on_integers(const rvdla_function_config& function, OnIntegers on_integers) {
  return [=](const OnnxNode& node) {
    return type_of(node.operand(0)).is_real() ? applied(node, function) : on_integers(node);
  };
}

Operand integer_negation(const OnnxNode& node) {
  return combined(node.build, RVDLA_BINARY_SUB, number(node, 0), node.operand(0));
}

Operand integer_magnitude(const OnnxNode& node) {
  return combined(node.build, RVDLA_BINARY_PRELU, node.operand(0), scalar(-1, kInt64));
}

Operand integer_relu(const OnnxNode& node) {
  return combined(node.build, RVDLA_BINARY_MAX, node.operand(0), number(node, 0));
}

Operand integer_sign(const OnnxNode& node) {
  const Operand at_most_one =
      combined(node.build, RVDLA_BINARY_MIN, node.operand(0), number(node, 1));
  return combined(node.build, RVDLA_BINARY_MAX, at_most_one, scalar(-1, kInt64));
}

Operand gelu(const OnnxNode& node) {
  const bool is_exact = node.choice("approximate", {"none", "tanh"}) == "none";
  return applied(node, {is_exact ? RVDLA_FUNCTION_GELU : RVDLA_FUNCTION_GELU_TANH, 0, 0});
}

Operand elu(const OnnxNode& node) {
  return applied(node, {RVDLA_FUNCTION_ELU, node.real("alpha", 1), 1});
}

Operand selu(const OnnxNode& node) {
  return applied(
      node, {RVDLA_FUNCTION_ELU, node.real("alpha", 1.6732632F), node.real("gamma", 1.050701F)});
}

Value celu(const OnnxNode& node) {
  const float alpha = node.real("alpha", 1);
  if (!(alpha > 0)) throw Unsupported("its alpha is not above 0");
  const Operand scaled = combined(node.build, RVDLA_BINARY_DIV, node.reals(0), scalar(alpha));
  return node.build.function({RVDLA_FUNCTION_ELU, 1, alpha}, value_of(node.build, scaled));
}

Operand hard_sigmoid(const OnnxNode& node) {
  return applied(node,
                 {RVDLA_FUNCTION_HARD_SIGMOID, node.real("alpha", 0.2F), node.real("beta", 0.5F)});
}

Operand swish(const OnnxNode& node) {
  Builder& build = node.build;
  const Value x = node.reals(0);
  const Operand scaled = combined(build, RVDLA_BINARY_MUL, x, scalar(node.real("alpha", 1)));
  return combined(build, RVDLA_BINARY_MUL, x,
                  build.transform(RVDLA_KERNEL_SIGM, value_of(build, scaled)));
}

Operand thresholded_relu(const OnnxNode& node) {
  const Value x = node.reals(0);
  const Operand passes = combined(node.build, RVDLA_BINARY_LESS, scalar(node.real("alpha", 1)), x);
  return chosen(node.build, passes, x, scalar(0));
}

Operand shrink(const OnnxNode& node) {
  Builder& build = node.build;
  const Value x = node.reals(0);
  const float bias = node.real("bias", 0);
  const float bound = node.real("lambd", 0.5F);
  const Operand is_high = combined(build, RVDLA_BINARY_LESS, scalar(bound), x);
  const Operand others =
      chosen(build, is_high, combined(build, RVDLA_BINARY_SUB, x, scalar(bias)), scalar(0));
  const Operand is_low = combined(build, RVDLA_BINARY_LESS, x, scalar(-bound));
  return chosen(build, is_low, combined(build, RVDLA_BINARY_ADD, x, scalar(bias)), others);
}

Operand is_nan(const OnnxNode& node) {
  return combined(node.build, RVDLA_BINARY_NOT_EQUAL, node.operand(0), node.operand(0));
}

Operand is_infinite(const OnnxNode& node) {
  const auto is = [&node](const char* wanted, double infinity) {
    const Operand equals =
        combined(node.build, RVDLA_BINARY_EQUAL, node.operand(0), scalar(infinity));
    return combined(node.build, RVDLA_BINARY_MIN, equals, scalar(node.flag(wanted, true), kBool));
  };
  const Operand is_low = is("detect_negative", -HUGE_VAL);
  return combined(node.build, RVDLA_BINARY_MAX, is_low, is("detect_positive", HUGE_VAL));
}

}  // namespace

Value leaky_relu(const OnnxNode& node, const Value& x) {
  return node.build.transform(RVDLA_KERNEL_LEAKY_RELU, x, node.real("alpha", 0.01F));
}

OnnxFamily functions() {
  return {"functions",
          {
              {"Abs", also_on_integers({RVDLA_FUNCTION_ABS, 0, 0}, integer_magnitude)},
              {"Acos", plainly(RVDLA_FUNCTION_ACOS)},
              {"Acosh", plainly(RVDLA_FUNCTION_ACOSH)},
              {"Asin", plainly(RVDLA_FUNCTION_ASIN)},
              {"Asinh", plainly(RVDLA_FUNCTION_ASINH)},
              {"Atan", plainly(RVDLA_FUNCTION_ATAN)},
              {"Atanh", plainly(RVDLA_FUNCTION_ATANH)},
              {"Ceil", plainly(RVDLA_FUNCTION_CEIL)},
              {"Celu", celu},
              {"Cos", plainly(RVDLA_FUNCTION_COS)},
              {"Cosh", plainly(RVDLA_FUNCTION_COSH)},
              {"Elu", elu},
              {"Erf", plainly(RVDLA_FUNCTION_ERF)},
              {"Exp", plainly(RVDLA_FUNCTION_EXP)},
              {"Floor", plainly(RVDLA_FUNCTION_FLOOR)},
              {"Gelu", gelu},
              {"HardSigmoid", hard_sigmoid},
              {"HardSwish", plainly(RVDLA_FUNCTION_HARD_SWISH)},
              {"IsInf", is_infinite},
              {"IsNaN", is_nan},
              {"LeakyRelu", [](const OnnxNode& node) { return leaky_relu(node, node.reals(0)); }},
              {"Log", plainly(RVDLA_FUNCTION_LOG)},
              {"Mish", plainly(RVDLA_FUNCTION_MISH)},
              {"Neg", also_on_integers({RVDLA_FUNCTION_NEG, 0, 0}, integer_negation)},
              {"Reciprocal", plainly(RVDLA_FUNCTION_RECIPROCAL)},
              {"Relu", also_on_integers({RVDLA_FUNCTION_CLAMP, 0, Range().max}, integer_relu)},
              {"Round", plainly(RVDLA_FUNCTION_ROUND)},
              {"Selu", selu},
              {"Shrink", shrink},
              {"Sigmoid", plainly(RVDLA_FUNCTION_SIGMOID)},
              {"Sign", also_on_integers({RVDLA_FUNCTION_SIGN, 0, 0}, integer_sign)},
              {"Sin", plainly(RVDLA_FUNCTION_SIN)},
              {"Sinh", plainly(RVDLA_FUNCTION_SINH)},
              {"Softplus", plainly(RVDLA_FUNCTION_SOFTPLUS)},
              {"Softsign", plainly(RVDLA_FUNCTION_SOFTSIGN)},
              {"Sqrt", plainly(RVDLA_FUNCTION_SQRT)},
              {"Swish", swish},
              {"Tan", plainly(RVDLA_FUNCTION_TAN)},
              {"Tanh", plainly(RVDLA_FUNCTION_TANH)},
              {"ThresholdedRelu", thresholded_relu},
              {"com.microsoft.Gelu", plainly(RVDLA_FUNCTION_GELU)},
          }};
}

}  // namespace rvdla::compiler::from_onnx
