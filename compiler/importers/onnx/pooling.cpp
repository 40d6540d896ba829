#include "compiler/importers/onnx/families.hpp"
#include "compiler/importers/onnx/layers.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

// A window is a box, so any axes before the last two are pooled afterwards, one at a time.
Value pool(Builder& build, Value x, std::uint32_t kind, const std::vector<WindowAxis>& window,
           bool count_padding) {
  const auto pooled = [&](const Value& image, const WindowAxes& axes) {
    const Value result = build.pooling(channels_last(build, image), kind, axes, count_padding);
    return channels_first(build, result, image.rank());
  };
  const std::int64_t rank = x.rank();
  if (rank <= 4) return pooled(x, last_two(window));
  Dims dims = x.dims;
  for (std::int64_t axis = rank - 2; axis >= 2; --axis) {
    const bool is_first = axis == rank - 2;
    const Dims planes{dims[0], size_of(build, dims, 1, axis), dims[axis],
                      size_of(build, dims, axis + 1, rank)};
    x = pooled(build.reshape(x, planes),
               is_first ? last_two(window) : WindowAxes{window[axis - 2], WindowAxis()});
    dims[axis] = x.dims[2];
    if (is_first) dims.back() = x.dims[3];
  }
  return build.reshape(x, dims);
}

std::vector<WindowAxis> pooling_window(const OnnxNode& node, const Value& x) {
  std::vector<WindowAxis> window = window_of(node, x.dims, {});
  for (WindowAxis& axis : window) axis.round_up = node.flag("ceil_mode");
  return window;
}

Value max_pool(const OnnxNode& node) {
  node.ignore("storage_order");  // Of the indices, which are not made.
  const Value x = node.value(0);
  return pool(node.build, x, RVDLA_POOL_MAX, pooling_window(node, x), false);
}

Value global_max_pool(const OnnxNode& node) {
  const Value x = node.value(0);
  node.build.require(x.rank() >= 3, "it needs an image with a batch and channels");
  std::vector<WindowAxis> window(x.rank() - 2);
  for (std::size_t i = 0; i < window.size(); ++i) window[i].kernel = x.dims[2 + i];
  return pool(node.build, x, RVDLA_POOL_MAX, window, false);
}

// `sum` adds up the powers.
Operand norm(const OnnxNode& node, const std::function<Value(const Value&)>& sum) {
  Builder& build = node.build;
  const auto p = static_cast<double>(node.integer("p", 2));
  build.require(p > 0, "p must be above 0");
  const Value magnitudes = build.function({RVDLA_FUNCTION_ABS, 0, 0}, node.reals(0));
  const Value powers = value_of(build, combined(build, RVDLA_BINARY_POW, magnitudes, scalar(p)));
  return combined(build, RVDLA_BINARY_POW, sum(powers), scalar(1 / p));
}

Operand lp_pool(const OnnxNode& node) {
  return norm(node, [&node](const Value& powers) {
    Builder& build = node.build;
    std::vector<WindowAxis> window = pooling_window(node, powers);
    float taps = 1;
    for (std::size_t i = 0; i < window.size(); ++i) {
      // What rounding up adds must count as zeros too.
      const dla::Axis axis = build.axis_of(powers.dims[2 + i], window[i]);
      window[i] = {axis.kernel, axis.stride, axis.dilation, axis.pad_before, axis.pad_after};
      taps *= static_cast<float>(axis.kernel);
    }
    const Value means = pool(build, powers, RVDLA_POOL_AVERAGE, window, true);
    return build.elementwise(RVDLA_KERNEL_ELTWISE_MUL, means, build.constant({}, {taps}));
  });
}

Operand global_lp_pool(const OnnxNode& node) {
  return norm(node, [&node](const Value& powers) {
    return node.build.reduce(RVDLA_REDUCTION_SUM, powers, axes_between(2, powers.rank()), true);
  });
}

}  // namespace

Value average_pool(const OnnxNode& node, const Value& x) {
  return pool(node.build, x, RVDLA_POOL_AVERAGE, pooling_window(node, x),
              node.flag("count_include_pad"));
}

Value global_average_pool(const OnnxNode& node, const Value& x) {
  return node.build.mean(x, axes_between(2, x.rank()), true);
}

OnnxFamily pooling() {
  using Node = const OnnxNode&;
  return {
      "pooling",
      {
          {"AveragePool", [](Node node) { return average_pool(node, node.reals(0)); }},
          {"GlobalAveragePool", [](Node node) { return global_average_pool(node, node.reals(0)); }},
          {"GlobalLpPool", global_lp_pool},
          {"GlobalMaxPool", global_max_pool},
          {"LpPool", lp_pool},
          {"MaxPool", max_pool},
      }};
}

}  // namespace rvdla::compiler::from_onnx
