// Convolution, pooling and what is made of them.

#include <fmt/format.h>

#include <utility>

#include "compiler/importers/builder.hpp"

namespace rvdla::compiler {
namespace {

bool is_finite(const Tensor& tensor) {
  return std::all_of(tensor.real.begin(), tensor.real.end(),
                     [](float value) { return std::isfinite(value); });
}

// The widest image of this many pixels whose rows are not too long.
std::int64_t width_for(std::int64_t pixels) {
  std::int64_t width = std::min<std::int64_t>(pixels, kMaxSize);
  while (pixels % width != 0) --width;
  return width;
}

}  // namespace

TensorId Builder::image(const Value& x) {
  require(x.rank() == 4, "it needs 4 dimensions, and has ({})", fmt::join(x.dims, ", "));
  if (x.dims[kHeight] > kMaxSize || x.dims[kWidth] > kMaxSize)
    throw Unsupported(fmt::format("an image has a side of more than {}", kMaxSize));
  return operand(x, {0, 1, 2, 3});
}

dla::Axis Builder::axis_of(std::int64_t size, const WindowAxis& window) const {
  const auto within = [](std::int64_t value, std::int64_t least) {
    return value >= least && value <= kMaxSize;
  };
  require(within(window.kernel, 1) && within(window.stride, 1) && within(window.dilation, 1) &&
              within(window.before, 0) && within(window.after, 0),
          "kernels, strides and dilations must be from 1 to {}, and pads from 0", kMaxSize);
  dla::Axis result{size,          window.kernel, window.stride, window.dilation,
                   window.before, window.after};
  if (window.padding != WindowAxis::Padding::Given) {
    const std::int64_t total = std::max<std::int64_t>(
        (size - 1) / window.stride * window.stride + result.reach() - size, 0);
    result.pad_before = (total + (window.padding == WindowAxis::Padding::SameLower)) / 2;
    result.pad_after = total - result.pad_before;
  }
  require(result.outputs() > 0 && result.reach() <= kMaxSize,
          "a window of {} does not fit an input of {}", result.reach(), size);
  // One more window is made if it covers something new, and starts before the padding.
  const std::int64_t missing =
      result.position(result.outputs(), 0) + result.reach() - size - result.pad_after;
  if (window.round_up && missing < window.stride && result.position(result.outputs(), 0) < size)
    result.pad_after += missing;
  require(result.pad_after <= kMaxSize && result.outputs() <= kMaxSize, "its padding is too large");
  return result;
}

TensorId Builder::bias_for(const std::optional<Value>& bias, std::int64_t outputs) {
  const Value offsets = bias ? *bias : constant({outputs}, std::vector<float>(outputs));
  require(count(offsets.dims) == static_cast<std::uint64_t>(outputs),
          "it has {} outputs, but a bias of ({})", outputs, fmt::join(offsets.dims, ", "));
  return operand(reshape(offsets, {outputs, 1, 1, 1}), {0, 1, 2, 3});
}

Value Builder::convolution(const Value& x, const Value& weights, const std::optional<Value>& bias,
                           const WindowAxes& windows, Convolution operation) {
  if (bias && !tensor(*bias).is_constant()) {
    const Value sums = convolution(x, weights, std::nullopt, windows, std::move(operation));
    return elementwise(RVDLA_KERNEL_ELTWISE_ADD, sums, reshape(*bias, {weights.dims[0]}));
  }
  std::vector<TensorId> inputs{image(x), image(weights)};
  const std::int64_t outputs = weights.dims[0];
  require(operation.groups != 0 && outputs % operation.groups == 0 &&
              weights.dims[kChannels] * operation.groups == x.dims[kChannels] &&
              weights.dims[kHeight] == windows[0].kernel &&
              weights.dims[kWidth] == windows[1].kernel,
          "weights of {} outputs x {} x {} x {} inputs do not suit its kernel, {} input channels "
          "and {} groups",
          outputs, weights.dims[kHeight], weights.dims[kWidth], weights.dims[kChannels],
          x.dims[kChannels], operation.groups);
  const Tensor& filters = graph_.tensors[inputs[Convolution::kWeights]];
  require(is_finite(filters), "a constant has values that are not finite");
  inputs.push_back(bias_for(bias, outputs));
  if (weights.scale_axis == 0) {
    // The format suits only a reader that has the scales.
    spend(filters.real.size());
    operation.weight_scales = weights.scales;
    inputs[Convolution::kWeights] = graph_.add_constant(filters.shape, filters.real);
    graph_.tensors.back().format = Format::sa8(1, 0);
  }

  const dla::Axis y = axis_of(x.dims[kHeight], windows[0]);
  const dla::Axis across = axis_of(x.dims[kWidth], windows[1]);
  operation.window = dla::window_of(y, across);
  const Dims dims{x.dims[kBatch], y.outputs(), across.outputs(), outputs};
  return natural(add(std::move(operation), inputs, shape_of(dims)), dims);
}

Value Builder::pooling(const Value& x, std::uint32_t kind, const WindowAxes& windows,
                       bool count_padding) {
  TensorId input = image(x);
  std::array<dla::Axis, 2> axes{axis_of(x.dims[kHeight], windows[0]),
                                axis_of(x.dims[kWidth], windows[1])};
  Dims before(4);
  Dims after(4);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    dla::Axis& each = axes[i];
    if (count_padding) {
      // What rounding up adds still takes no part.
      before[kHeight + i] = std::exchange(each.pad_before, 0);
      after[kHeight + i] =
          windows[i].padding == WindowAxis::Padding::Given ? windows[i].after : each.pad_after;
      each.pad_after -= after[kHeight + i];
      each.input += before[kHeight + i] + after[kHeight + i];
    }
    for (std::int64_t output = 0; output < each.outputs(); ++output) {
      const std::int64_t start = each.position(output, 0);
      const std::int64_t tap = start < 0 ? (each.dilation - 1 - start) / each.dilation : 0;
      require(tap < each.kernel && each.holds(each.position(output, tap)),
              "a window lies wholly in the padding");
    }
  }
  if (before != Dims(4) || after != Dims(4))
    input = image(pad(natural(input, x.dims), before, after, 0));
  const Dims dims{x.dims[kBatch], axes[0].outputs(), axes[1].outputs(), x.dims[kChannels]};
  const Pooling operation{dla::window_of(axes[0], axes[1]), kind,
                          x.host_type == RVDLA_HOST_TYPE_UINT8};
  Value result = natural(add(operation, {input}, shape_of(dims)), dims);
  result.host_type = x.host_type;
  return result;
}

Value Builder::lrn(const Value& x, const Lrn& operation) {
  require(operation.size >= 1 && operation.size <= kMaxSize && operation.k > 0 &&
              operation.alpha >= 0 && operation.beta >= 0 &&
              std::isfinite(operation.alpha + operation.beta + operation.k),
          "its size, alpha, beta or bias is out of range");
  const TensorId input = image(x);
  return natural(add(operation, {input}, shape_of(x.dims)), x.dims);
}

// The rows of `a` are pixels. If `b` is a batch of matrices, each is a group.
Value Builder::matmul(Value a, Value b, const std::optional<Value>& bias,
                      const Convolution& operation) {
  require(a.rank() > 0 && b.rank() > 0, "it multiplies a scalar");
  const bool no_rows = a.rank() == 1;
  const bool no_columns = b.rank() == 1;
  if (no_columns) b = reshape(b, {b.dims[0], 1});
  const std::int64_t rank = std::max(a.rank(), b.rank());
  Dims left = with_rank(a.dims, rank);
  Dims right = with_rank(b.dims, rank);
  const std::int64_t terms = left.back();
  const std::int64_t columns = right.back();
  require(terms == right[rank - 2], "({}) cannot be multiplied by ({})", fmt::join(a.dims, ", "),
          fmt::join(b.dims, ", "));
  std::int64_t groups = 1;
  if (count({right.begin(), right.end() - 2}) > 1) {
    const Dims batch =
        broadcast_dims({left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
    std::copy(batch.begin(), batch.end(), left.begin());
    std::copy(batch.begin(), batch.end(), right.begin());
    a = expand(a, left);
    b = expand(b, right);
    groups = static_cast<std::int64_t>(count(batch));
  }
  const std::int64_t rows = static_cast<std::int64_t>(count(left)) / terms / groups;
  const std::int64_t width = width_for(rows);

  Convolution grouped = operation;
  grouped.groups = groups;
  const Value pixels = reshape(transpose(reshape(a, {groups, rows, terms}), {1, 0, 2}),
                               {1, rows / width, width, groups * terms});
  const Value weights = reshape(transpose(reshape(b, {groups, terms, columns}), {0, 2, 1}),
                                {groups * columns, 1, 1, terms});
  const Value sums =
      reshape(convolution(pixels, weights, bias, {}, grouped), {rows, groups, columns});
  Dims dims(left.begin(), left.end() - (no_rows ? 2 : 1));
  if (!no_columns) dims.push_back(columns);
  return reshape(transpose(sums, {1, 0, 2}), dims);
}

}  // namespace rvdla::compiler
