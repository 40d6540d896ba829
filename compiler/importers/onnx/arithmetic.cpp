// Operators on the matching elements of several arrays.

#include "compiler/importers/onnx/families.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

Operand from_axis(const OnnxNode& node, std::int64_t axis) {
  const std::int64_t rank = rank_of(node.dims(0));
  return reshaped(node.build, node.operand(1),
                  aligned(node.dims(1), node.build.axis(axis, rank), rank));
}

// Before operator set 7, `axis` says where the second input lines up with the first.
Operand second_of(const OnnxNode& node) {
  if (node.opset >= 7) return node.operand(1);
  const bool broadcasts = node.flag("broadcast");
  if (node.attribute("axis") == nullptr || !broadcasts) return node.operand(1);
  return from_axis(node, node.integer("axis", 0));
}

Translation of_two(std::uint32_t operation) {
  return [operation](const OnnxNode& node) {
    return combined(node.build, operation, node.operand(0), second_of(node));
  };
}

Translation swapped(std::uint32_t operation) {
  return [operation](const OnnxNode& node) {
    return combined(node.build, operation, second_of(node), node.operand(0));
  };
}

Operand all_combined(const OnnxNode& node, std::uint32_t operation) {
  Operand result = node.operand(0);
  for (std::size_t i = 1; i < node.input_count(); ++i)
    result = combined(node.build, operation, result, node.operand(i));
  return result;
}

Translation of_all(std::uint32_t operation) {
  return [operation](const OnnxNode& node) { return all_combined(node, operation); };
}

Operand mean(const OnnxNode& node) {
  const Operand sum = all_combined(node, RVDLA_BINARY_ADD);
  return combined(node.build, RVDLA_BINARY_DIV, sum,
                  scalar(node.input_count(), type_of(sum).number));
}

Operand modulus(const OnnxNode& node) {
  return combined(node.build, node.flag("fmod") ? RVDLA_BINARY_TRUNC_MOD : RVDLA_BINARY_FLOOR_MOD,
                  node.operand(0), node.operand(1));
}

Operand prelu(const OnnxNode& node) {
  const bool by_channel = node.opset < 7 && node.dims(1).size() == 1 && node.dims(0).size() > 1;
  return combined(node.build, RVDLA_BINARY_PRELU, node.operand(0),
                  by_channel ? from_axis(node, 1) : node.operand(1));
}

Operand logical_not(const OnnxNode& node) {
  return combined(node.build, RVDLA_BINARY_EQUAL, node.operand(0), scalar(0, kBool));
}

Operand where(const OnnxNode& node) {
  return chosen(node.build, node.operand(0), node.operand(1), node.operand(2));
}

// A lower bound above the upper one gives the upper one everywhere.
Operand clip(const OnnxNode& node) {
  Builder& build = node.build;
  Operand x = node.operand(0);
  const auto is_fixed = [&node](std::size_t input) {
    return !node.has(input) || node.is_known(input);
  };
  if (type_of(x).is_real() && is_fixed(1) && is_fixed(2)) {
    const auto bound = [&node](const char* name, std::size_t position, float open) {
      if (!node.has(position)) return node.real(name, open);
      return static_cast<float>(element_type(kFloat).cast(node.scalar(position)));
    };
    const float high = bound("max", 2, Range().max);
    const float low = bound("min", 1, Range().min);
    return build.clamp(node.value(0), {std::min(low, high), high});
  }
  if (node.has(1)) x = combined(build, RVDLA_BINARY_MAX, x, node.operand(1));
  if (node.has(2)) x = combined(build, RVDLA_BINARY_MIN, x, node.operand(2));
  return x;
}

Operand cast_to(const OnnxNode& node, std::int64_t type) {
  // These are for floats of 8 bits.
  node.ignore("saturate");
  node.ignore("round_mode");
  return converted(node.build, node.operand(0), type);
}

}  // namespace

OnnxFamily arithmetic() {
  using Node = const OnnxNode&;
  return {
      "arithmetic and logic",
      {
          {"Add", of_two(RVDLA_BINARY_ADD)},
          {"And", of_two(RVDLA_BINARY_MIN)},
          {"Cast", [](Node node) { return cast_to(node, node.required_integer("to")); }},
          {"CastLike", [](Node node) { return cast_to(node, type_of(node.operand(1)).number); }},
          {"Clip", clip},
          {"Div", of_two(RVDLA_BINARY_DIV)},
          {"Equal", of_two(RVDLA_BINARY_EQUAL)},
          {"Greater", swapped(RVDLA_BINARY_LESS)},
          {"GreaterOrEqual", swapped(RVDLA_BINARY_LESS_EQUAL)},
          {"Less", of_two(RVDLA_BINARY_LESS)},
          {"LessOrEqual", of_two(RVDLA_BINARY_LESS_EQUAL)},
          {"Max", of_all(RVDLA_BINARY_MAX)},
          {"Mean", mean},
          {"Min", of_all(RVDLA_BINARY_MIN)},
          {"Mod", modulus},
          {"Mul", of_two(RVDLA_BINARY_MUL)},
          {"Not", logical_not},
          {"Or", of_two(RVDLA_BINARY_MAX)},
          {"PRelu", prelu},
          {"Pow", of_two(RVDLA_BINARY_POW)},
          {"Sub", of_two(RVDLA_BINARY_SUB)},
          {"Sum", of_all(RVDLA_BINARY_ADD)},
          {"Where", where},
          {"Xor", of_two(RVDLA_BINARY_NOT_EQUAL)},
      }};
}

}  // namespace rvdla::compiler::from_onnx
