#pragma once

// What an operator on reals shares with its quantised forms. The attributes are the node's. Images
// are [batch][channel] and then any number of spatial axes.

#include "compiler/importers/onnx/operands.hpp"

namespace rvdla::compiler::from_onnx {

// From kernel_shape, strides, dilations, pads and auto_pad: one for each spatial axis of `image`.
std::vector<WindowAxis> window_of(const OnnxNode& node, const Dims& image,
                                  const Dims& default_kernel);
// The builder's two, of which the first does nothing if there is only one.
WindowAxes last_two(const std::vector<WindowAxis>& window);
// Between an image of one or two spatial axes and the builder's [batch][y][x][channel].
Value channels_last(Builder& build, const Value& x);
Value channels_first(Builder& build, const Value& image, std::int64_t rank);
std::uint32_t groups_of(const OnnxNode& node);

Value convolution(const OnnxNode& node, const Value& x, const Value& weights,
                  const std::optional<Value>& bias);
Value gemm(const OnnxNode& node, const Value& a, const Value& b, const std::optional<Value>& c,
           float beta);
Value average_pool(const OnnxNode& node, const Value& x);
Value global_average_pool(const OnnxNode& node, const Value& x);
Value leaky_relu(const OnnxNode& node, const Value& x);
Value softmax(const OnnxNode& node, const Value& x, std::int64_t opset);

}  // namespace rvdla::compiler::from_onnx
