// Convolutions and matrix products.

#include <fmt/format.h>

#include <numeric>

#include "compiler/importers/tflite_integers.hpp"
#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

// A layer of reals takes only its weights' values. `output_axis` is where their scales must lie.
Value weights_of(Operator& op, std::int64_t output_axis) {
  constexpr std::size_t kWeights = 1;
  if (op.result().is_plain())
    throw Unsupported("its output is of type " + name_of(op.result().type));
  if (!op.is_quantised()) return op.reals(kWeights);
  const TfliteTensor& stated = op.stated(kWeights);
  if (stated.type != Type::INT4)
    op.require_type(kWeights, op.result().type == Type::UINT8 ? Type::UINT8 : Type::INT8);
  Value weights = op.any(kWeights);
  if (stated.scales.size() <= 1) {
    op.format(kWeights);
  } else if (weights.scale_axis != output_axis) {
    throw Unsupported("its weights have several scales, but no symmetric one for each output");
  }
  if (op.result().type == Type::INT16 && stated.zero_points != Dims(stated.scales.size()))
    throw Unsupported("it has 16-bit activations, and weights with a zero point");
  return weights;
}

// An integer bias is added to the sums as it is, whatever scale it states.
std::optional<Value> bias_of(Operator& op, std::size_t position) {
  if (!op.has(position)) return std::nullopt;
  if (!op.is_quantised()) return op.reals(position);
  op.require_type(position, op.result().type == Type::INT16 ? Type::INT64 : Type::INT32);
  Value bias = op.reals(position);
  if (op.stated(position).data.empty()) throw Unsupported("its bias is computed");
  op.build.tensor(bias).elements = op.stated(position).data;
  return bias;
}

Value activations_of(Operator& op, std::size_t position) {
  Value x = op.input(position);
  if (op.result().type == Type::INT16 &&
      (op.format(position).zero_point != 0 || op.result_format().zero_point != 0))
    throw Unsupported("its 16-bit activations have a zero point");
  return x;
}

// A layer of reals with 8-bit weights first rounds each row of its input to 8 bits, at a scale of
// that row's own. The rounding changes some models' results by more than a tenth, so it is repeated
// here.
Value rounded_as_it_runs(Operator& op, const Value& x, std::int64_t rows, bool is_asymmetric) {
  if (!op.result().is_real() || !op.stated(1).is_quantised()) return x;
  const Dims dims{rows, static_cast<std::int64_t>(op.build.count(x.dims)) / rows};
  const Call call{is_asymmetric ? RVDLA_KERNEL_ROUND_ASYMMETRIC : RVDLA_KERNEL_ROUND_SYMMETRIC};
  const Value rounded = op.build.call(call, {op.build.reshape(x, dims)}, {{dims, {}}})[0];
  return op.build.reshape(rounded, x.dims);
}

// The option says how wide the sums are. Those of 16-bit activations have 64 bits here.
void check_sum_type(Operator& op) {
  const auto type = static_cast<Type>(op.options.integer("quantized_bias_type"));
  if (op.result().type == Type::INT16 && type == Type::INT32)
    throw Unsupported("it has 16-bit activations, and a quantized_bias_type of INT32");
}

// With uint8, the product of the input's and the weights' scales is rounded to a float.
Convolution rounding_of(const Operator& op) {
  Convolution operation;
  operation.rounds_scale_product = op.result().type == Type::UINT8;
  return operation;
}

// As [output][ky][kx][input / groups].
Value filters_of(Operator& op) {
  const bool is_depthwise = op.code == Code::DEPTHWISE_CONV_2D;
  const Value weights = weights_of(op, is_depthwise ? std::int64_t{kChannels} : 0);
  op.require_rank(weights, 4);
  return is_depthwise ? op.build.transpose(weights, {3, 1, 2, 0}) : weights;
}

WindowAxes dilated_axes(Operator& op, const Value& filters) {
  WindowAxes axes = window_axes(op, filters.dims[kHeight], filters.dims[kWidth]);
  axes[0].dilation = op.options.integer("dilation_h_factor");
  axes[1].dilation = op.options.integer("dilation_w_factor");
  return axes;
}

Value convolve(Operator& op, const Value& x, const Value& filters, const WindowAxes& axes) {
  op.require_rank(x, 4);
  Convolution operation = rounding_of(op);
  operation.groups = x.dims[kChannels] / filters.dims[kChannels];
  const std::vector<float>& scales = op.stated(1).scales;
  const bool scales_differ = std::set<float>(scales.begin(), scales.end()).size() > 1;
  const bool is_asymmetric = op.code == Code::DEPTHWISE_CONV_2D || scales_differ;
  const Value image = rounded_as_it_runs(op, x, x.dims[kBatch], is_asymmetric);
  return op.activated(op.build.convolution(image, filters, bias_of(op, 2), axes, operation));
}

Value with_last_axes_swapped(const Builder& build, const Value& x) {
  Dims axes(x.dims.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes[axes.size() - 2], axes.back());
  return build.transpose(x, axes);
}

Value with_batch(Builder& build, const Value& matrices, Dims batch) {
  batch.insert(batch.end(), matrices.dims.end() - 2, matrices.dims.end());
  return build.expand(matrices, batch);
}

// Both operands have 16 bits, which no convolution takes.
Value wide_matmul(Operator& op, const Value& a, const Value& b) {
  Builder& build = op.build;
  Dims batch =
      build.broadcast_dims({a.dims.begin(), a.dims.end() - 2}, {b.dims.begin(), b.dims.end() - 2});
  const auto count = static_cast<std::int64_t>(build.count(batch));
  const std::int64_t rows = a.dims[a.rank() - 2];
  const std::int64_t columns = b.dims.back();
  const std::int64_t terms = a.dims.back();
  build.require(terms == b.dims[b.rank() - 2], "({}) cannot be multiplied by ({})",
                fmt::join(a.dims, ", "), fmt::join(b.dims, ", "));
  const Value left = build.reshape(with_batch(build, a, batch), {count, rows, terms});
  const Value right = build.reshape(with_last_axes_swapped(build, with_batch(build, b, batch)),
                                    {count, columns, terms});
  const float product = op.format(0).scale * op.format(1).scale;
  const rvdla_scale scale = signed_scale(build, product / op.result_format().step());
  build.require(scale.exponent < 8, "its scales are too far apart");
  const Value result = build.call({RVDLA_KERNEL_WIDE_MATMUL, scale}, {left, right},
                                  {{{count, rows, columns}, op.result_format()}})[0];
  batch.insert(batch.end(), {rows, columns});
  return build.reshape(result, batch);
}

}  // namespace

WindowAxes window_axes(Operator& op, std::int64_t height, std::int64_t width) {
  const auto padding = static_cast<tflite::Padding>(op.options.integer("padding"));
  const bool is_same = padding == tflite::Padding::SAME;
  if (!is_same && padding != tflite::Padding::VALID) throw Unsupported("its padding is unknown");
  WindowAxes axes{
      {{height, op.options.integer("stride_h")}, {width, op.options.integer("stride_w")}}};
  for (WindowAxis& axis : axes)
    axis.padding = is_same ? WindowAxis::Padding::SameUpper : WindowAxis::Padding::Given;
  return axes;
}

Results convolution(Operator& op) {
  if (op.code == Code::CONV_2D) {
    check_sum_type(op);
  } else {
    // TensorFlow Lite takes it from the shapes too.
    op.options.ignore({"depth_multiplier"});
  }
  const Value x = activations_of(op, 0);
  const Value filters = filters_of(op);
  return {convolve(op, x, filters, dilated_axes(op, filters))};
}

std::optional<Value> as_dilated_convolution(Operator& op) {
  Operator* middle = op.producer(0);
  if (middle == nullptr) return std::nullopt;
  if (middle->code != Code::CONV_2D && middle->code != Code::DEPTHWISE_CONV_2D) return std::nullopt;
  Operator* first = middle->producer(0);
  if (first == nullptr || first->code != Code::SPACE_TO_BATCH_ND) return std::nullopt;
  const Dims block = op.integers(1);
  const bool keeps_formats = op.format_if_any(0) == op.result_format_if_any();
  if (block.size() != 2 || block != first->integers(1) || !keeps_formats) return std::nullopt;

  const Dims pads = first->integers(2);
  const Dims crops = op.integers(2);
  const Value filters = filters_of(*middle);
  WindowAxes axes = dilated_axes(*middle, filters);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    WindowAxis& axis = axes[i];
    if (axis.stride != 1 || axis.dilation != 1 || axis.padding != WindowAxis::Padding::Given)
      return std::nullopt;
    axis.dilation = block[i];
    axis.before = pads[2 * i] - crops[2 * i];
    axis.after = pads[2 * i + 1] - crops[2 * i + 1];
    if (axis.before < 0 || axis.after < 0) return std::nullopt;
  }
  return convolve(*middle, first->raw(0), filters, axes);
}

Results transposed_convolution(Operator& op) {
  check_sum_type(op);
  const Dims dims = op.integers(0);
  const Value filters = filters_of(op);
  const Value x = activations_of(op, 2);
  op.require_rank(x, 4);
  op.build.count(dims);
  op.build.require(dims.size() == 4 && dims[kChannels] == filters.dims[0],
                   "an output of shape ({}) does not suit its weights", fmt::join(dims, ", "));
  // The pads are those of the convolution that leads from the output to the input.
  WindowAxes axes = window_axes(op, filters.dims[kHeight], filters.dims[kWidth]);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    WindowAxis& axis = axes[i];
    op.build.require(axis.stride > 0, "its strides must be above 0");
    const std::int64_t size = dims[kHeight + i];
    const std::int64_t last_start = (size - 1) / axis.stride * axis.stride;
    if (axis.padding != WindowAxis::Padding::Given)
      axis.before = std::max<std::int64_t>(last_start + axis.kernel - size, 0) / 2;
    axis.padding = WindowAxis::Padding::Given;
  }
  const auto finish = [&op](const Value& sums) {
    const Value clamped = op.activated(sums);
    return op.is_quantised() ? op.build.quantised(clamped, op.result_format()) : clamped;
  };
  return {op.build.transposed_convolution(x, filters, bias_of(op, 3), axes,
                                          {dims[kHeight], dims[kWidth]}, rounding_of(op), finish)};
}

Results fully_connected(Operator& op) {
  check_sum_type(op);
  const bool is_asymmetric = op.options.flag("asymmetric_quantize_inputs");
  const Value x = activations_of(op, 0);
  const Value weights = weights_of(op, 0);
  op.require_rank(weights, 2);
  const std::int64_t terms = weights.dims[1];
  const auto count = static_cast<std::int64_t>(op.build.count(x.dims));
  Convolution operation;
  operation.rounds_scale_product = weights.scales.empty();
  Value rows = op.build.reshape(x, {std::max<std::int64_t>(count / terms, 1), terms});
  rows = rounded_as_it_runs(op, rows, rows.dims[0], is_asymmetric);
  const Value sums =
      op.build.matmul(rows, op.build.transpose(weights, {1, 0}), bias_of(op, 2), operation);
  Value result = op.activated(sums);
  if (op.is_quantised()) result = op.build.quantised(result, op.result_format());
  if (!op.options.flag("keep_num_dims") || x.dims.empty()) return {result};
  Dims dims = x.dims;
  dims.back() = weights.dims[0];
  return {op.build.reshape(result, dims)};
}

Results batch_matmul(Operator& op) {
  const bool is_asymmetric = op.options.flag("asymmetric_quantize_inputs");
  Builder& build = op.build;
  const bool is_wide = op.result().type == Type::INT16 && op.stated(1).type == Type::INT16;
  Value a = activations_of(op, 0);
  Value b = is_wide ? activations_of(op, 1) : weights_of(op, -1);
  build.require(a.rank() >= 2 && b.rank() >= 2, "it needs matrices");
  if (op.is_quantised()) op.format(1);
  if (op.options.flag("adj_x")) a = with_last_axes_swapped(build, a);
  if (op.options.flag("adj_y")) b = with_last_axes_swapped(build, b);
  if (is_wide) return {wide_matmul(op, a, b)};
  const auto rows = static_cast<std::int64_t>(build.count(a.dims)) / a.dims.back();
  a = rounded_as_it_runs(op, a, rows, is_asymmetric);
  Convolution operation;
  operation.rounds_scale_product = true;
  return {build.matmul(a, b, std::nullopt, operation)};
}

}  // namespace rvdla::compiler::lite
