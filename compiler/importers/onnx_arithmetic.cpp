// ONNX's operators that compute. Its images are [batch][channel][y][x], or have no y.

#include <numeric>

#include "compiler/importers/onnx_node.hpp"

namespace rvdla::compiler {
namespace {

Value real_value(const OnnxNode& node, std::size_t position) {
  Value x = node.value(position);
  if (x.host_type != RVDLA_HOST_TYPE_FLOAT32) throw Unsupported("it computes on plain integers");
  return x;
}

Value channels_last(const OnnxNode& node, const Value& x) {
  node.build.require(x.rank() >= 3, "it needs an image with a batch and channels");
  if (x.rank() > 4) throw Unsupported("it has more than 2 spatial dimensions");
  return node.build.transpose(
      x.rank() == 4 ? x : node.build.reshape(x, {x.dims[0], x.dims[1], 1, x.dims[2]}),
      {0, 2, 3, 1});
}

Value channels_first(const OnnxNode& node, const Value& image) {
  const Value x = node.build.transpose(image, {0, 3, 1, 2});
  return node.dims(0).size() == 4 ? x : node.build.reshape(x, {x.dims[0], x.dims[1], x.dims[3]});
}

WindowAxes window_axes_of(const OnnxNode& node, const Dims& default_kernel) {
  const std::size_t count = node.dims(0).size() - 2;
  const Dims kernel = node.integers("kernel_shape").value_or(default_kernel);
  const Dims strides = node.integers("strides").value_or(Dims(count, 1));
  const Dims dilations = node.integers("dilations").value_or(Dims(count, 1));
  const Dims pads = node.integers("pads").value_or(Dims(2 * count));
  node.build.require(kernel.size() == count && strides.size() == count &&
                         dilations.size() == count && pads.size() == 2 * count,
                     "its kernel, strides, dilations and pads do not suit {} spatial dimensions",
                     count);
  const std::string automatic = node.text("auto_pad", "NOTSET");
  const auto padding = automatic == "SAME_UPPER"   ? WindowAxis::Padding::SameUpper
                       : automatic == "SAME_LOWER" ? WindowAxis::Padding::SameLower
                                                   : WindowAxis::Padding::Given;
  node.build.require(
      padding != WindowAxis::Padding::Given || automatic == "NOTSET" || automatic == "VALID",
      "auto_pad is \"{}\"", printable(automatic));
  WindowAxes sweeps;
  for (std::size_t i = 0; i < count; ++i) {
    sweeps[2 - count + i] = {kernel[i],
                             strides[i],
                             dilations[i],
                             pads[i],
                             pads[count + i],
                             padding,
                             node.integer("ceil_mode", 0) != 0};
  }
  return sweeps;
}

Value convolution(const OnnxNode& node, const Value& x, const Value& weights,
                  const std::optional<Value>& bias) {
  const Value image = channels_last(node, x);
  node.build.require(weights.rank() == x.rank(), "its input and weights differ in rank");
  Convolution operation;
  operation.groups = std::clamp<std::int64_t>(node.integer("group", 1), 0, UINT32_MAX);
  const WindowAxes sweeps = window_axes_of(node, {weights.dims.begin() + 2, weights.dims.end()});
  return channels_first(
      node, node.build.convolution(image, channels_last(node, weights), bias, sweeps, operation));
}

Operand conv(const OnnxNode& node) {
  const Value x = real_value(node, 0);
  const Value weights = node.value(1);
  return convolution(node, x, weights, node.optional_value(2));
}

// An integer bias is in steps of the product of the scales that inputs 1 and 4 give.
std::optional<Value> qlinear_bias(const OnnxNode& node, std::size_t position) {
  if (!node.has(position)) return std::nullopt;
  const std::vector<double>& scales = node.literal(4).values;
  std::vector<float> real;
  for (const double value : node.literal(position).values)
    real.push_back(
        static_cast<float>(value * node.scalar(1) * scales[real.size() % scales.size()]));
  return node.build.constant(node.dims(position), real);
}

Operand qlinear_conv(const OnnxNode& node) {
  const Value x = dequantised(node, 0, 1);
  const Value weights = dequantised(node, 3, 0);
  return quantised(node, convolution(node, x, weights, qlinear_bias(node, 8)), 6);
}

Operand qlinear_gemm(const OnnxNode& node) {
  if (node.real("alpha", 1) != 1 || node.integer("transA", 0) != 0)
    throw Unsupported("it scales its product, or transposes its first operand");
  const bool transposed = node.integer("transB", 0) != 0;
  const Value x = dequantised(node, 0, 0);
  const Value weights = node.build.transpose(dequantised(node, 3, transposed ? 0 : 1),
                                             transposed ? Dims{1, 0} : Dims{0, 1});
  const Value sums = node.build.matmul(x, weights, qlinear_bias(node, 6));
  return node.has(7) ? quantised(node, sums, 7) : sums;
}

Operand qlinear_concatenate(const OnnxNode& node) {
  std::vector<Value> parts;
  for (std::size_t first = 2; first < node.input_count(); first += 3)
    parts.push_back(dequantised(node, first, 1));
  return quantised(node, node.build.concatenate(parts, node.integer("axis", 1)), 0);
}

Operand qlinear_matmul(const OnnxNode& node) {
  const Value left = dequantised(node, 0, -2);
  return quantised(node, node.build.matmul(left, dequantised(node, 3, -1)), 6);
}

Value pool(const OnnxNode& node, const Value& x, std::uint32_t kind) {
  const Value image = channels_last(node, x);
  return channels_first(node, node.build.pooling(image, kind, window_axes_of(node, {}),
                                                 node.integer("count_include_pad", 0) != 0));
}

Operand global_max_pool(const OnnxNode& node) {
  const Value image = channels_last(node, node.value(0));
  return channels_first(node, node.build.pooling(image, RVDLA_POOL_MAX,
                                                 {{{image.dims[kHeight]}, {image.dims[kWidth]}}}));
}

Dims axes_from(std::int64_t first, const Value& x) {
  Dims axes(std::max<std::int64_t>(x.rank() - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Value global_average_pool(const OnnxNode& node, const Value& x) {
  return node.build.mean(x, axes_from(2, x), true);
}

Operand reduce_mean(const OnnxNode& node) {
  const Value x = real_value(node, 0);
  const Dims axes = node.integers("axes", 1).value_or(Dims());
  if (axes.empty() && node.integer("noop_with_empty_axes", 0) != 0) return x;
  return node.build.mean(x, axes.empty() ? axes_from(0, x) : axes,
                         node.integer("keepdims", 1) != 0);
}

Value scaled(const OnnxNode& node, const Value& x, float factor) {
  return factor == 1 ? x
                     : node.build.elementwise(RVDLA_KERNEL_ELTWISE_MUL, x,
                                              node.build.constant({}, {factor}));
}

Operand gemm(const OnnxNode& node) {
  const auto matrix = [&node](std::size_t position, const char* flag) {
    return node.build.transpose(real_value(node, position),
                                node.integer(flag, 0) != 0 ? Dims{1, 0} : Dims{0, 1});
  };
  const Value left = matrix(0, "transA");
  const Value product =
      scaled(node, node.build.matmul(left, matrix(1, "transB")), node.real("alpha", 1));
  if (!node.has(2)) return product;
  return node.build.elementwise(RVDLA_KERNEL_ELTWISE_ADD, product,
                                scaled(node, node.value(2), node.real("beta", 1)));
}

// A depthwise 1 x 1 convolution, which a pass folds into any convolution before it.
Operand batch_normalisation(const OnnxNode& node) {
  if (node.integer("training_mode", 0) != 0) throw Unsupported("it is in training mode");
  const Value x = real_value(node, 0);
  node.build.require(x.rank() >= 2, "it needs a batch and channels");
  const std::int64_t channels = x.dims[1];
  for (std::size_t i = 1; i <= 4; ++i)
    node.build.require(node.literal(i).dims == Dims{channels},
                       "input {} is not one value for each of {} channels", i, channels);
  std::vector<float> gains;
  std::vector<float> offsets;
  for (std::int64_t c = 0; c < channels; ++c) {
    const double gain = node.literal(1).values[c] /
                        std::sqrt(node.literal(4).values[c] + node.real("epsilon", 1e-5F));
    gains.push_back(static_cast<float>(gain));
    offsets.push_back(
        static_cast<float>(node.literal(2).values[c] - gain * node.literal(3).values[c]));
  }
  const std::int64_t width = x.rank() > 2 ? x.dims.back() : 1;
  const std::int64_t height =
      static_cast<std::int64_t>(node.build.count(x.dims)) / x.dims[0] / channels / width;
  Convolution operation;
  operation.groups = channels;
  const Value image =
      channels_last(node, node.build.reshape(x, {x.dims[0], channels, height, width}));
  const Value weights = node.build.constant({channels, 1, 1, 1}, gains);
  const Value result = node.build.convolution(
      image, weights, node.build.constant({channels}, offsets), {}, operation);
  return node.build.reshape(node.build.transpose(result, {0, 3, 1, 2}), x.dims);
}

Operand lrn(const OnnxNode& node) {
  Lrn operation;
  operation.size = std::clamp<std::int64_t>(node.integer("size", 0), 0, UINT32_MAX);
  operation.alpha = node.real("alpha", 1e-4F);
  operation.beta = node.real("beta", 0.75F);
  operation.k = node.real("bias", 1);
  return channels_first(node, node.build.lrn(channels_last(node, real_value(node, 0)), operation));
}

// With dimensions of 1 after its own, so that it lines up with `x` from this axis on.
Value aligned(const OnnxNode& node, const Value& other, const Value& x, std::int64_t axis) {
  Dims dims = other.dims;
  dims.resize(std::max(other.rank(), x.rank() - node.build.axis(axis, x.rank())), 1);
  return node.build.reshape(other, dims);
}

// On integers that are literals, as in a shape, the result is one too.
template <typename Function>
std::optional<Literal> on_integers(const OnnxNode& node, Function function) {
  if (node.input_count() != 2 || !node.is_literal(0) || !node.is_literal(1) ||
      node.literal(0).type != onnx::TensorProto::INT64)
    return std::nullopt;
  const Literal& a = node.literal(0);
  const Literal& b = node.literal(1);
  if (a.dims != b.dims && a.values.size() != 1 && b.values.size() != 1) return std::nullopt;
  Literal result =
      b.values.size() == 1 && (a.values.size() != 1 || a.dims.size() >= b.dims.size()) ? a : b;
  for (std::size_t i = 0; i < result.values.size(); ++i)
    result.values[i] = function(a.values[i % a.values.size()], b.values[i % b.values.size()]);
  return result;
}

template <typename Function>
auto elementwise(std::uint32_t kernel, Function function) {
  return [=](const OnnxNode& node) -> Operand {
    if (auto literal = on_integers(node, function)) return *literal;
    Value result = real_value(node, 0);
    for (std::size_t i = 1; i < node.input_count(); ++i) {
      Value other = real_value(node, i);
      if (node.attribute("axis") != nullptr && node.integer("broadcast", 0) != 0)
        other = aligned(node, other, result, node.integer("axis", 0));
      result = node.build.elementwise(kernel, result, other);
    }
    return result;
  };
}

Operand divide(const OnnxNode& node) {
  if (auto literal = on_integers(node, [](double a, double b) { return std::trunc(a / b); }))
    return *literal;
  std::vector<float> inverses;
  for (const double value : node.literal(1).values)
    inverses.push_back(static_cast<float>(1 / value));
  const Value x = real_value(node, 0);
  return node.build.elementwise(RVDLA_KERNEL_ELTWISE_MUL, x,
                                node.build.constant(node.dims(1), inverses));
}

Operand clip(const OnnxNode& node) {
  const auto bound = [&node](const char* name, std::size_t position, float open) {
    return node.has(position) ? static_cast<float>(node.scalar(position)) : node.real(name, open);
  };
  return node.build.clamp(real_value(node, 0),
                          {bound("min", 1, Range().min), bound("max", 2, Range().max)});
}

Operand prelu(const OnnxNode& node) {
  const Value x = real_value(node, 0);
  const Value slopes = node.value(1);
  return node.build.prelu(x, node.opset < 7 && slopes.rank() == 1 && x.rank() > 1
                                 ? aligned(node, slopes, x, 1)
                                 : slopes);
}

// Before operator set 13, the axis and all those after it count as one.
Value softmax(const OnnxNode& node, const Value& x, std::int64_t opset) {
  const std::int64_t axis = node.build.axis(node.integer("axis", opset < 13 ? 1 : -1), x.rank());
  if (opset >= 13) return node.build.transform_along(RVDLA_KERNEL_SOFTMAX, x, axis);
  Dims rows(x.dims.begin(), x.dims.begin() + axis);
  rows.push_back(
      static_cast<std::int64_t>(node.build.count({x.dims.begin() + axis, x.dims.end()})));
  return node.build.reshape(
      node.build.transform_along(RVDLA_KERNEL_SOFTMAX, node.build.reshape(x, rows), -1), x.dims);
}

Operand lp_normalisation(const OnnxNode& node) {
  if (node.integer("p", 2) != 2) throw Unsupported("p is not 2");
  return node.build.transform_along(RVDLA_KERNEL_L2_NORMALIZE, real_value(node, 0),
                                    node.integer("axis", -1));
}

// An operator of one input, and its form in ONNX Runtime's domain, which takes integers.
template <typename Function>
void add_unary(OnnxOperators& operators, const std::string& name, Function function) {
  operators[name] = [=](const OnnxNode& node) { return function(node, real_value(node, 0)); };
  operators["com.microsoft.QLinear" + name] = [=](const OnnxNode& node) {
    if (node.integer("channels_last", 0) != 0) throw Unsupported("its channels are last");
    return quantised(node, function(node, dequantised(node, 0, 1)), 3);
  };
}

auto qlinear_elementwise(std::uint32_t kernel) {
  return [kernel](const OnnxNode& node) {
    const Value first = dequantised(node, 0, 1);
    return quantised(node, node.build.elementwise(kernel, first, dequantised(node, 3, 1)), 6);
  };
}

}  // namespace

void add_arithmetic_operators(OnnxOperators& operators) {
  using Node = const OnnxNode&;
  operators.insert({
      {"Add", elementwise(RVDLA_KERNEL_ELTWISE_ADD, std::plus<>())},
      {"BatchNormalization", batch_normalisation},
      {"Clip", clip},
      {"Conv", conv},
      {"Div", divide},
      {"Gemm", gemm},
      {"GlobalMaxPool", global_max_pool},
      {"LRN", lrn},
      {"LpNormalization", lp_normalisation},
      {"MatMul",
       [](Node node) {
         const Value left = real_value(node, 0);
         return node.build.matmul(left, real_value(node, 1));
       }},
      {"Max",
       elementwise(RVDLA_KERNEL_ELTWISE_MAX, [](double a, double b) { return std::max(a, b); })},
      {"MaxPool", [](Node node) { return pool(node, node.value(0), RVDLA_POOL_MAX); }},
      {"Min",
       elementwise(RVDLA_KERNEL_ELTWISE_MIN, [](double a, double b) { return std::min(a, b); })},
      {"Mul", elementwise(RVDLA_KERNEL_ELTWISE_MUL, std::multiplies<>())},
      {"PRelu", prelu},
      {"QLinearConv", qlinear_conv},
      {"QLinearMatMul", qlinear_matmul},
      {"ReduceMean", reduce_mean},
      {"Relu", [](Node node) { return node.build.clamp(real_value(node, 0), Range::relu()); }},
      {"Sub", elementwise(RVDLA_KERNEL_ELTWISE_SUB, std::minus<>())},
      {"Sum", elementwise(RVDLA_KERNEL_ELTWISE_ADD, std::plus<>())},
      {"Tanh",
       [](Node node) { return node.build.transform(RVDLA_KERNEL_TANH, real_value(node, 0)); }},
      {"com.microsoft.QGemm", qlinear_gemm},
      {"com.microsoft.QLinearConcat", qlinear_concatenate},
      {"com.microsoft.QLinearAdd", qlinear_elementwise(RVDLA_KERNEL_ELTWISE_ADD)},
      {"com.microsoft.QLinearMul", qlinear_elementwise(RVDLA_KERNEL_ELTWISE_MUL)},
  });
  add_unary(operators, "AveragePool",
            [](Node node, const Value& x) { return pool(node, x, RVDLA_POOL_AVERAGE); });
  add_unary(operators, "GlobalAveragePool", global_average_pool);
  add_unary(operators, "LeakyRelu", [](Node node, const Value& x) {
    return node.build.transform(RVDLA_KERNEL_LEAKY_RELU, x, node.real("alpha", 0.01F));
  });
  add_unary(operators, "Sigmoid",
            [](Node node, const Value& x) { return node.build.transform(RVDLA_KERNEL_SIGM, x); });
  add_unary(operators, "Softmax", [](Node node, const Value& x) {
    return softmax(node, x, node.integer("opset", node.opset));
  });
}

}  // namespace rvdla::compiler
