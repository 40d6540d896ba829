#include "compiler/importers/compositions.hpp"
#include "compiler/importers/onnx/families.hpp"
#include "compiler/importers/onnx/layers.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

float epsilon_of(const OnnxNode& node) { return node.real("epsilon", 1e-5F); }

// Statistics are in f32, which is what the attribute asks for by default.
void accept_stash_type(const OnnxNode& node) {
  if (!element_type(node.integer("stash_type", kFloat)).is_real())
    throw Unsupported("its stash_type is not real");
}

Value with_channels(const OnnxNode& node) {
  Value x = node.reals(0);
  node.build.require(x.rank() >= 2, "it needs a batch and channels");
  return x;
}

// An input that lines up with the channels of an array of this shape.
Operand by_channel(const OnnxNode& node, std::size_t position, const Dims& dims) {
  node.build.require(node.dims(position) == Dims{dims[1]},
                     "input {} is not one value for each of {} channels", position, dims[1]);
  return reshaped(node.build, node.operand(position), aligned({dims[1]}, 1, rank_of(dims)));
}

Operand scaled_and_shifted(Builder& build, const Value& x, const Operand& gain,
                           const std::optional<Operand>& offset) {
  Operand result = combined(build, RVDLA_BINARY_MUL, x, gain);
  if (offset) result = combined(build, RVDLA_BINARY_ADD, result, *offset);
  build.require(dims_of(result) == x.dims, "its scale or bias is larger than its input");
  return result;
}

// A depthwise 1 x 1 convolution, which a pass folds into any convolution before it.
Value batch_normalisation(const OnnxNode& node) {
  Builder& build = node.build;
  if (node.flag("training_mode") ||
      (node.opset < 14 && node.output_count() > 1 && !node.flag("is_test")))
    throw Unsupported("it is in training mode");
  // The first two are for training. With one value for each channel, `spatial` changes nothing.
  for (const char* name : {"momentum", "is_test", "spatial"}) node.ignore(name);
  const Value x = with_channels(node);
  const std::int64_t channels = x.dims[1];
  for (std::size_t i = 1; i <= 4; ++i) {
    build.require(node.literal(i).dims == Dims{channels},
                  "input {} is not one value for each of {} channels", i, channels);
  }
  Literal gains = node.literal(1);
  Literal offsets = node.literal(2);
  const double epsilon = epsilon_of(node);
  for (std::int64_t c = 0; c < channels; ++c) {
    gains.values[c] /= std::sqrt(node.literal(4).values[c] + epsilon);
    offsets.values[c] -= gains.values[c] * node.literal(3).values[c];
  }
  gains.type = offsets.type = kFloat;
  gains.dims = {channels, 1, 1, 1};
  const std::int64_t width = x.rank() > 2 ? x.dims.back() : 1;
  const std::int64_t height = size_of(build, x.dims, 2, x.rank()) / width;
  Convolution operation;
  operation.groups = channels;
  const Value image = channels_last(build, build.reshape(x, {x.dims[0], channels, height, width}));
  const Value weights = value_of(build, gains);
  const Value result = build.convolution(image, weights, value_of(build, offsets), {}, operation);
  return build.reshape(channels_first(build, result, 4), x.dims);
}

Operand instance_normalisation(const OnnxNode& node) {
  const Value x = with_channels(node);
  const Normalised normalised =
      layer_normalisation(node.build, x, axes_between(2, x.rank()), epsilon_of(node));
  const Operand gain = by_channel(node, 1, x.dims);
  return scaled_and_shifted(node.build, normalised.value, gain, by_channel(node, 2, x.dims));
}

// Before operator set 21 its scale and bias are for each group, and since then for each channel.
Operand group_normalisation(const OnnxNode& node) {
  Builder& build = node.build;
  accept_stash_type(node);
  const Value x = with_channels(node);
  const std::int64_t groups = node.required_integer("num_groups");
  build.require(groups > 0 && x.dims[1] % groups == 0, "its {} channels are not {} groups",
                x.dims[1], groups);
  const Dims grouped{x.dims[0], groups, size_of(build, x.dims, 1, x.rank()) / groups};
  Value result = layer_normalisation(build, build.reshape(x, grouped), {2}, epsilon_of(node)).value;
  if (node.opset >= 21) result = build.reshape(result, x.dims);
  const Operand gain = by_channel(node, 1, result.dims);
  return reshaped(build, scaled_and_shifted(build, result, gain, by_channel(node, 2, result.dims)),
                  x.dims);
}

Dims trailing_axes(const OnnxNode& node, const Value& x) {
  return axes_between(node.build.axis(node.integer("axis", -1), x.rank()), x.rank());
}

Operands layer_norm(const OnnxNode& node) {
  accept_stash_type(node);
  const Value x = node.reals(0);
  const Normalised result =
      layer_normalisation(node.build, x, trailing_axes(node, x), epsilon_of(node));
  std::optional<Operand> offset;
  if (node.has(2)) offset = node.operand(2);
  return {scaled_and_shifted(node.build, result.value, node.operand(1), offset), result.mean,
          result.inverse_deviation};
}

Operand rms_normalisation(const OnnxNode& node) {
  Builder& build = node.build;
  accept_stash_type(node);
  const Value x = node.reals(0);
  const Value mean = build.mean(build.binary(RVDLA_BINARY_MUL, x, x), trailing_axes(node, x), true);
  const Value raised = build.binary(RVDLA_BINARY_ADD, mean, build.constant({}, {epsilon_of(node)}));
  const Value root = build.function({RVDLA_FUNCTION_SQRT, 0, 0}, raised);
  return scaled_and_shifted(build, build.binary(RVDLA_BINARY_DIV, x, root), node.operand(1),
                            std::nullopt);
}

// ONNX adds 1e-9 to the deviation, only so as not to divide by zero.
Value mean_variance_normalisation(const OnnxNode& node) {
  const Dims axes = node.integers("axes").value_or(Dims{0, 2, 3});
  return layer_normalisation(node.build, node.reals(0), axes, 1e-18F).value;
}

Value lrn(const OnnxNode& node) {
  Lrn operation;
  operation.size = std::clamp<std::int64_t>(node.integer("size", 0), 0, UINT32_MAX);
  operation.alpha = node.real("alpha", 1e-4F);
  operation.beta = node.real("beta", 0.75F);
  operation.k = node.real("bias", 1);
  const Value x = node.reals(0);
  return channels_first(node.build, node.build.lrn(channels_last(node.build, x), operation),
                        x.rank());
}

// A row of zeros stays so.
Value lp_normalisation(const OnnxNode& node) {
  Builder& build = node.build;
  const Value x = node.reals(0);
  const std::int64_t axis = node.integer("axis", -1);
  const std::int64_t p = node.integer("p", 2);
  build.require(p == 1 || p == 2, "p must be 1 or 2");
  if (p == 2) return build.transform_along(RVDLA_KERNEL_L2_NORMALIZE, x, axis);
  const Value magnitudes = build.function({RVDLA_FUNCTION_ABS, 0, 0}, x);
  const Value sums = build.reduce(RVDLA_REDUCTION_SUM, magnitudes, {axis}, true);
  const Value least = build.constant({}, {std::numeric_limits<float>::min()});
  return build.binary(RVDLA_BINARY_DIV, x, build.binary(RVDLA_BINARY_MAX, sums, least));
}

// Before operator set 13, the axis and all those after it count as one.
template <typename Function>
Value along_rows(const OnnxNode& node, const Value& x, std::int64_t opset, Function function) {
  Builder& build = node.build;
  const std::int64_t axis = build.axis(node.integer("axis", opset < 13 ? 1 : -1), x.rank());
  if (opset >= 13) return function(x, axis);
  Dims rows(x.dims.begin(), x.dims.begin() + axis);
  rows.push_back(size_of(build, x.dims, axis, x.rank()));
  return build.reshape(function(build.reshape(x, rows), axis), x.dims);
}

Value log_softmax_of(const OnnxNode& node) {
  return along_rows(node, node.reals(0), node.opset, [&node](const Value& x, std::int64_t axis) {
    return log_softmax(node.build, x, axis);
  });
}

Value hardmax(const OnnxNode& node) {
  Builder& build = node.build;
  return along_rows(node, node.reals(0), node.opset, [&build](const Value& x, std::int64_t axis) {
    Dims kept = x.dims;
    kept[axis] = 1;
    const Value best = build.reshape(build.position_of(RVDLA_REDUCTION_MAX, x, axis, false), kept);
    const Operand positions =
        reshaped(build, counting(build, x.dims[axis]), aligned({x.dims[axis]}, axis, x.rank()));
    const Operand is_best = combined(build, RVDLA_BINARY_EQUAL, best, positions);
    return value_of(build, converted(build, is_best, kFloat));
  });
}

}  // namespace

Value softmax(const OnnxNode& node, const Value& x, std::int64_t opset) {
  return along_rows(node, x, opset, [&node](const Value& rows, std::int64_t axis) {
    return node.build.transform_along(RVDLA_KERNEL_SOFTMAX, rows, axis);
  });
}

OnnxFamily normalisation() {
  return {"normalisation",
          {
              {"BatchNormalization", batch_normalisation},
              {"GroupNormalization", group_normalisation},
              {"Hardmax", hardmax},
              {"InstanceNormalization", instance_normalisation},
              {"LRN", lrn},
              {"LayerNormalization", layer_norm},
              {"LogSoftmax", log_softmax_of},
              {"LpNormalization", lp_normalisation},
              {"MeanVarianceNormalization", mean_variance_normalisation},
              {"RMSNormalization", rms_normalisation},
              {"Softmax",
               [](const OnnxNode& node) { return softmax(node, node.reals(0), node.opset); }},
          }};
}

}  // namespace rvdla::compiler::from_onnx
