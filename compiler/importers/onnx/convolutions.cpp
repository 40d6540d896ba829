// Convolutions, and the windows that they share with pooling.

#include "compiler/importers/onnx/families.hpp"
#include "compiler/importers/onnx/layers.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

// The builder has two spatial axes. So the first of more becomes part of the batch, and each of its
// taps becomes more channels.
Value convolve(Builder& build, const Value& x, const Value& weights,
               const std::optional<Value>& bias, const std::vector<WindowAxis>& window,
               const Convolution& operation) {
  if (window.size() <= 2) {
    const Value image = channels_last(build, x);
    const Value filters = channels_last(build, weights);
    return channels_first(
        build, build.convolution(image, filters, bias, last_two(window), operation), x.rank());
  }
  const dla::Axis depth = build.axis_of(x.dims[2], window[0]);
  build.require(depth.kernel == weights.dims[2], "its weights do not suit its kernel");
  Dims before(x.dims.size());
  Dims after(x.dims.size());
  before[2] = depth.pad_before;
  after[2] = depth.pad_after;
  std::vector<float> layers(build.count({depth.outputs(), depth.kernel}));
  for (std::int64_t i = 0; i < depth.outputs() * depth.kernel; ++i)
    layers[i] = static_cast<float>(depth.position(i / depth.kernel, i % depth.kernel) + before[2]);
  const Value padded = build.pad(x, before, after, 0);
  // [batch][channel][output][tap]...
  const Value taps =
      build.gather(padded, build.constant({depth.outputs(), depth.kernel}, layers), 2);

  const auto swapped = [&build](const Value& value) {
    Dims axes = axes_between(0, value.rank());
    std::swap(axes[1], axes[2]);
    return build.transpose(value, axes);
  };
  const auto with_front = [](Dims front, const Dims& dims, std::ptrdiff_t replaced) {
    front.insert(front.end(), dims.begin() + replaced, dims.end());
    return front;
  };
  const Value images =
      build.reshape(swapped(taps),
                    with_front({x.dims[0] * depth.outputs(), x.dims[1] * depth.kernel}, x.dims, 3));
  Value filters = build.reshape(
      weights, with_front({weights.dims[0], weights.dims[1] * depth.kernel}, weights.dims, 3));
  if (weights.scale_axis == 0) {
    filters.scales = weights.scales;
    filters.scale_axis = 0;
  }
  const Value sums =
      convolve(build, images, filters, bias, {window.begin() + 1, window.end()}, operation);
  return swapped(build.reshape(sums, with_front({x.dims[0], depth.outputs()}, sums.dims, 1)));
}

Value conv(const OnnxNode& node) {
  const Value x = node.reals(0);
  const Value weights = node.reals(1);
  return convolution(node, x, weights, node.optional_value(2));
}

// From [input][output / groups]... to the builder's [output][ky][kx][input / groups].
Value transposed_filters(Builder& build, const Value& weights, std::int64_t groups) {
  const Dims& dims = weights.dims;
  build.require(groups > 0 && dims[0] % groups == 0, "its {} input channels are not {} groups",
                dims[0], groups);
  const std::int64_t height = weights.rank() == 4 ? dims[2] : 1;
  const Value grouped =
      build.reshape(weights, {groups, dims[0] / groups, dims[1], height, dims.back()});
  Value filters = build.reshape(build.transpose(grouped, {0, 2, 3, 4, 1}),
                                {groups * dims[1], height, dims.back(), dims[0] / groups});
  const bool is_depthwise = dims[0] == groups && dims[1] == 1;
  if (weights.scale_axis == (is_depthwise ? 0 : 1)) {
    filters.scale_axis = 0;
    filters.scales.resize(filters.dims[0]);
    for (std::size_t i = 0; i < filters.scales.size(); ++i)
      filters.scales[i] = weights.scales[i % weights.scales.size()];
  }
  return filters;
}

Value conv_transpose(const OnnxNode& node) {
  Builder& build = node.build;
  const Value x = node.reals(0);
  const Value weights = node.reals(1);
  const Value image = channels_last(build, x);
  build.require(weights.rank() == x.rank() && weights.dims[0] == x.dims[1],
                "its weights do not suit its input");
  std::vector<WindowAxis> window =
      window_of(node, x.dims, {weights.dims.begin() + 2, weights.dims.end()});
  const Dims extra = node.integers("output_padding").value_or(Dims(window.size()));
  Dims stated = node.integers("output_shape").value_or(Dims());
  if (stated.size() == x.dims.size()) stated.erase(stated.begin(), stated.begin() + 2);
  build.require(extra.size() == window.size() && (stated.empty() || stated.size() == window.size()),
                "its output_padding or output_shape does not suit {} spatial dimensions",
                window.size());

  std::array<std::int64_t, 2> sizes{1, 1};
  for (std::size_t i = 0; i < window.size(); ++i) {
    WindowAxis& axis = window[i];
    const std::int64_t input = x.dims[2 + i];
    for (const std::int64_t number : {axis.kernel, axis.stride, axis.dilation, axis.before,
                                      axis.after, extra[i], stated.empty() ? 0 : stated[i]}) {
      build.require(number >= 0 && number <= kMaxSize,
                    "its kernel, strides, dilations, pads and sizes must be from 0 to {}",
                    kMaxSize);
    }
    const std::int64_t whole =
        (input - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1 + extra[i];
    std::int64_t& size = sizes[2 - window.size() + i];
    size = whole - axis.before - axis.after;
    if (stated.empty() && axis.padding == WindowAxis::Padding::Given) continue;
    size = stated.empty() ? std::min(input * axis.stride, whole) : stated[i];
    const std::int64_t total = std::max<std::int64_t>(whole - size, 0);
    axis.before = axis.padding == WindowAxis::Padding::SameUpper ? total / 2 : total - total / 2;
  }
  Convolution operation;
  operation.groups = groups_of(node);
  const Value filters = transposed_filters(build, weights, operation.groups);
  const Value result = build.transposed_convolution(image, filters, node.optional_value(2),
                                                    last_two(window), sizes, operation);
  return channels_first(build, result, x.rank());
}

}  // namespace

std::vector<WindowAxis> window_of(const OnnxNode& node, const Dims& image,
                                  const Dims& default_kernel) {
  node.build.require(image.size() >= 3, "it needs an image with a batch and channels");
  const std::size_t count = image.size() - 2;
  const Dims kernel = node.integers("kernel_shape").value_or(default_kernel);
  const Dims strides = node.integers("strides").value_or(Dims(count, 1));
  const Dims dilations = node.integers("dilations").value_or(Dims(count, 1));
  const Dims pads = node.integers("pads").value_or(Dims(2 * count));
  node.build.require(kernel.size() == count && strides.size() == count &&
                         dilations.size() == count && pads.size() == 2 * count,
                     "its kernel, strides, dilations and pads do not suit {} spatial dimensions",
                     count);
  const std::string automatic =
      node.choice("auto_pad", {"NOTSET", "", "VALID", "SAME_UPPER", "SAME_LOWER"});
  node.build.require(automatic != "VALID" || pads == Dims(2 * count),
                     "it has pads, and its auto_pad is VALID");
  auto padding = WindowAxis::Padding::Given;
  if (automatic == "SAME_UPPER") padding = WindowAxis::Padding::SameUpper;
  if (automatic == "SAME_LOWER") padding = WindowAxis::Padding::SameLower;
  std::vector<WindowAxis> window(count);
  for (std::size_t i = 0; i < count; ++i)
    window[i] = {kernel[i], strides[i], dilations[i], pads[i], pads[count + i], padding, false};
  return window;
}

WindowAxes last_two(const std::vector<WindowAxis>& window) {
  return {window.size() > 1 ? window[window.size() - 2] : WindowAxis(), window.back()};
}

Value channels_last(Builder& build, const Value& x) {
  build.require(x.rank() >= 3, "it needs an image with a batch and channels");
  if (x.rank() > 4) throw Unsupported("it has more than 2 spatial dimensions");
  const Value image = x.rank() == 4 ? x : build.reshape(x, {x.dims[0], x.dims[1], 1, x.dims[2]});
  return build.transpose(image, {0, 2, 3, 1});
}

Value channels_first(Builder& build, const Value& image, std::int64_t rank) {
  const Value x = build.transpose(image, {0, 3, 1, 2});
  return rank == 4 ? x : build.reshape(x, {x.dims[0], x.dims[1], x.dims[3]});
}

std::uint32_t groups_of(const OnnxNode& node) {
  return std::clamp<std::int64_t>(node.integer("group", 1), 0, UINT32_MAX);
}

Value convolution(const OnnxNode& node, const Value& x, const Value& weights,
                  const std::optional<Value>& bias) {
  node.build.require(x.rank() >= 3, "it needs an image with a batch and channels");
  node.build.require(weights.rank() == x.rank(), "its input and weights differ in rank");
  Convolution operation;
  operation.groups = groups_of(node);
  const Dims kernel(weights.dims.begin() + 2, weights.dims.end());
  return convolve(node.build, x, weights, bias, window_of(node, x.dims, kernel), operation);
}

OnnxFamily convolutions() {
  return {"convolution", {{"Conv", conv}, {"ConvTranspose", conv_transpose}}};
}

}  // namespace rvdla::compiler::from_onnx
