// Operators that take quantised integers, each with its scale and zero point, and give them. Each
// is its operator on reals between a dequantising and a quantising.

#include "compiler/importers/onnx/families.hpp"
#include "compiler/importers/onnx/layers.hpp"
#include "compiler/importers/onnx/scales.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

// Without a zero point, the result is of the type of the input at `like`.
Operand rounded(const OnnxNode& node, const Operand& result, std::size_t scale, std::size_t like) {
  const std::int32_t type = type_of(node.operand(like)).number;
  return quantised(node.build, result, scaling_of(node, scale, dims_of(result), {}, type));
}

Value reals_at(const OnnxNode& node, std::size_t first, std::int64_t axis = 1) {
  return compiler::dequantised(node, first, axis);
}

// An integer bias is in steps of the product of the scales that inputs 1 and 4 give.
std::optional<Value> bias_at(const OnnxNode& node, std::size_t position, double gain = 1) {
  if (!node.has(position)) return std::nullopt;
  Builder& build = node.build;
  const Literal scales{node.dims(4), kDouble, node.literal(4).values};
  const Operand steps = combined(build, RVDLA_BINARY_MUL, scales, scalar(node.scalar(1) * gain));
  const Operand bias = converted(build, node.literal(position), kDouble);
  return value_of(build, combined(build, RVDLA_BINARY_MUL, bias, steps));
}

Operand qlinear_conv(const OnnxNode& node) {
  const Value x = reals_at(node, 0);
  const Value weights = reals_at(node, 3, 0);
  return rounded(node, convolution(node, x, weights, bias_at(node, 8)), 6, 0);
}

Operand qlinear_matmul(const OnnxNode& node) {
  const Value left = reals_at(node, 0, -2);
  return rounded(node, node.build.matmul(left, reals_at(node, 3, -1)), 6, 0);
}

Operand qgemm(const OnnxNode& node) {
  const Value a = reals_at(node, 0, 0);
  const Value b = reals_at(node, 3, node.flag("transB") ? 0 : 1);
  const Value sums = gemm(node, a, b, bias_at(node, 6, node.real("alpha", 1)), 1);
  return node.has(7) ? rounded(node, sums, 7, 0) : sums;
}

Operand qlinear_concatenate(const OnnxNode& node) {
  std::vector<Value> parts;
  for (std::size_t first = 2; first < node.input_count(); first += 3)
    parts.push_back(reals_at(node, first));
  return rounded(node, node.build.concatenate(parts, node.integer("axis", 1)), 0, 2);
}

Operand qlinear_where(const OnnxNode& node) {
  const Value if_true = reals_at(node, 1);
  return rounded(node, chosen(node.build, node.operand(0), if_true, reals_at(node, 4)), 7, 1);
}

Translation of_two(std::uint32_t operation) {
  return [operation](const OnnxNode& node) {
    const Value first = reals_at(node, 0);
    return rounded(node, combined(node.build, operation, first, reals_at(node, 3)), 6, 0);
  };
}

using Layer = Value (*)(const OnnxNode&, const Value&);

Translation of_one(Layer layer) {
  return
      [layer](const OnnxNode& node) { return rounded(node, layer(node, reals_at(node, 0)), 3, 0); };
}

Translation of_image(Layer layer) {
  return [layer](const OnnxNode& node) {
    const Value x = reals_at(node, 0);
    if (!node.flag("channels_last")) return rounded(node, layer(node, x), 3, 0);
    node.build.require(x.rank() >= 3, "it needs an image with a batch and channels");
    Dims to_front = axes_between(0, x.rank());
    Dims to_back = to_front;
    std::rotate(to_front.begin() + 1, to_front.end() - 1, to_front.end());
    std::rotate(to_back.begin() + 1, to_back.begin() + 2, to_back.end());
    const Value result = layer(node, node.build.transpose(x, to_front));
    return rounded(node, node.build.transpose(result, to_back), 3, 0);
  };
}

Value sigmoid(const OnnxNode& node, const Value& x) {
  return node.build.transform(RVDLA_KERNEL_SIGM, x);
}

Value softmax_of_its_set(const OnnxNode& node, const Value& x) {
  return softmax(node, x, node.integer("opset", node.opset));
}

}  // namespace

OnnxFamily quantised_layers() {
  return {"quantised layers",
          {
              {"QLinearConv", qlinear_conv},
              {"QLinearMatMul", qlinear_matmul},
              {"com.microsoft.QGemm", qgemm},
              {"com.microsoft.QLinearAdd", of_two(RVDLA_BINARY_ADD)},
              {"com.microsoft.QLinearAveragePool", of_image(average_pool)},
              {"com.microsoft.QLinearConcat", qlinear_concatenate},
              {"com.microsoft.QLinearGlobalAveragePool", of_image(global_average_pool)},
              {"com.microsoft.QLinearLeakyRelu", of_one(leaky_relu)},
              {"com.microsoft.QLinearMul", of_two(RVDLA_BINARY_MUL)},
              {"com.microsoft.QLinearSigmoid", of_one(sigmoid)},
              {"com.microsoft.QLinearSoftmax", of_one(softmax_of_its_set)},
              {"com.microsoft.QLinearWhere", qlinear_where},
          }};
}

}  // namespace rvdla::compiler::from_onnx
