#include <fmt/format.h>

#include <utility>

#include "compiler/importers/builder.hpp"

namespace rvdla::compiler {
namespace {

Dims with_rank(Dims dims, std::size_t rank) {
  dims.insert(dims.begin(), rank - dims.size(), 1);
  return dims;
}

std::int64_t product(Dims::const_iterator first, Dims::const_iterator end) {
  std::int64_t result = 1;
  for (; first != end; ++first) result *= *first;
  return result;
}

void require_four_dimensions(const Dims& dims) {
  if (dims.size() > RVDLA_TENSOR_MAX_RANK) throw Unsupported("it works on more than 4 dimensions");
}

}  // namespace

TensorId Builder::image(const Value& x) {
  require(x.rank() == 4, "it needs 4 dimensions, and has ({})", fmt::join(x.dims, ", "));
  if (x.dims[kHeight] > kMaxSize || x.dims[kWidth] > kMaxSize)
    throw Unsupported(fmt::format("an image has a side of more than {}", kMaxSize));
  return operand(x, {0, 1, 2, 3});
}

dla::Axis Builder::axis_of(std::int64_t size, const WindowAxis& sweep) const {
  const auto within = [](std::int64_t value, std::int64_t least) {
    return value >= least && value <= kMaxSize;
  };
  require(within(sweep.kernel, 1) && within(sweep.stride, 1) && within(sweep.dilation, 1) &&
              within(sweep.before, 0) && within(sweep.after, 0),
          "kernels, strides and dilations must be from 1 to {}, and pads from 0", kMaxSize);
  dla::Axis result{size, sweep.kernel, sweep.stride, sweep.dilation, sweep.before, sweep.after};
  if (sweep.padding != WindowAxis::Padding::Given) {
    const std::int64_t total =
        std::max<std::int64_t>((size - 1) / sweep.stride * sweep.stride + result.reach() - size, 0);
    result.pad_before = (total + (sweep.padding == WindowAxis::Padding::SameLower)) / 2;
    result.pad_after = total - result.pad_before;
  }
  require(result.outputs() > 0 && result.reach() <= kMaxSize,
          "a window of {} does not fit an input of {}", result.reach(), size);
  // One more window is made if it covers something new, and starts before the padding.
  const std::int64_t missing =
      result.position(result.outputs(), 0) + result.reach() - size - result.pad_after;
  if (sweep.round_up && missing < sweep.stride && result.position(result.outputs(), 0) < size)
    result.pad_after += missing;
  require(result.pad_after <= kMaxSize && result.outputs() <= kMaxSize, "its padding is too large");
  return result;
}

Value Builder::convolution(const Value& x, const Value& weights, const std::optional<Value>& bias,
                           const WindowAxes& sweeps, Convolution operation) {
  std::vector<TensorId> inputs{image(x), image(weights)};
  const std::int64_t outputs = weights.dims[0];
  require(operation.groups != 0 && outputs % operation.groups == 0 &&
              weights.dims[kChannels] * operation.groups == x.dims[kChannels] &&
              weights.dims[kHeight] == sweeps[0].kernel && weights.dims[kWidth] == sweeps[1].kernel,
          "weights of {} outputs x {} x {} x {} inputs do not suit its kernel, {} input channels "
          "and {} groups",
          outputs, weights.dims[kHeight], weights.dims[kWidth], weights.dims[kChannels],
          x.dims[kChannels], operation.groups);
  const Value offsets = bias ? *bias : constant({outputs}, std::vector<float>(outputs));
  require(count(offsets.dims) == static_cast<std::uint64_t>(outputs),
          "it has {} outputs, but a bias of ({})", outputs, fmt::join(offsets.dims, ", "));
  if (tensor(offsets).real.empty()) throw Unsupported("its bias is computed");
  // A copy, since folding a reshape would drop elements that the model has already quantised.
  Tensor& own = graph_.tensors.emplace_back(tensor(offsets));
  own.shape = shape_of({outputs, 1, 1, 1});
  inputs.push_back(graph_.tensors.size() - 1);
  if (weights.scale_axis == 0) {
    operation.weight_scales = weights.scales;
    graph_.tensors[inputs[Convolution::kWeights]].format = Format::sa8(1, 0);
  }

  const dla::Axis y = axis_of(x.dims[kHeight], sweeps[0]);
  const dla::Axis across = axis_of(x.dims[kWidth], sweeps[1]);
  operation.window = dla::window_of(y, across);
  const Dims dims{x.dims[kBatch], y.outputs(), across.outputs(), outputs};
  return natural(add(std::move(operation), inputs, shape_of(dims)), dims);
}

Value Builder::pooling(const Value& x, std::uint32_t kind, const WindowAxes& sweeps,
                       bool count_padding) {
  TensorId input = image(x);
  std::array<dla::Axis, 2> axes{axis_of(x.dims[kHeight], sweeps[0]),
                                axis_of(x.dims[kWidth], sweeps[1])};
  Dims before(4);
  Dims after(4);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    dla::Axis& each = axes[i];
    if (count_padding) {
      // What rounding up adds still takes no part.
      before[kHeight + i] = std::exchange(each.pad_before, 0);
      after[kHeight + i] =
          sweeps[i].padding == WindowAxis::Padding::Given ? sweeps[i].after : each.pad_after;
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
  Value result =
      natural(add(Pooling{dla::window_of(axes[0], axes[1]), kind}, {input}, shape_of(dims)), dims);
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
  const Dims left = with_rank(a.dims, rank);
  const Dims right = with_rank(b.dims, rank);
  const std::int64_t terms = left.back();
  const std::int64_t columns = right.back();
  require(terms == right[rank - 2], "({}) cannot be multiplied by ({})", fmt::join(a.dims, ", "),
          fmt::join(b.dims, ", "));
  const std::int64_t groups = product(right.begin(), right.end() - 2);
  if (groups > 1 && !std::equal(right.begin(), right.end() - 2, left.begin()))
    throw Unsupported("it broadcasts its first operand");
  const std::int64_t rows = product(left.begin(), left.end() - 1) / groups;

  Convolution grouped = operation;
  grouped.groups = groups;
  const Value pixels = reshape(transpose(reshape(a, {groups, rows, terms}), {1, 0, 2}),
                               {1, 1, rows, groups * terms});
  const Value weights = reshape(transpose(reshape(b, {groups, terms, columns}), {0, 2, 1}),
                                {groups * columns, 1, 1, terms});
  const Value sums =
      reshape(convolution(pixels, weights, bias, {}, grouped), {rows, groups, columns});
  Dims dims(left.begin(), left.end() - (no_rows ? 2 : 1));
  if (!no_columns) dims.push_back(columns);
  return reshape(transpose(sums, {1, 0, 2}), dims);
}

Value Builder::mean(const Value& x, const Dims& axes, bool keep_dims) {
  std::vector<bool> reduced(x.dims.size());
  for (const std::int64_t each : axes) reduced[axis(each, x.rank())] = true;
  // The axes to reduce must be neighbours in memory.
  Dims order = x.order;
  const auto is_reduced = [&reduced](std::int64_t each) { return reduced[each]; };
  const auto first = std::find_if(order.begin(), order.end(), is_reduced);
  const auto end = std::stable_partition(first, order.end(), is_reduced);
  const Dims sizes = in_memory(x.dims, order);
  const auto from = sizes.begin() + (first - order.begin());
  const auto to = sizes.begin() + (end - order.begin());
  const std::int64_t width = from == to ? 1 : *(to - 1);
  const Dims dims{product(sizes.begin(), from), product(from, to) / width, width,
                  product(to, sizes.end())};
  const TensorId input = image(natural(arranged(x, order).tensor, dims));

  Value result{add(Mean{}, {input}, shape_of({dims[kBatch], 1, 1, dims[kChannels]})),
               x.dims,
               order,
               x.host_type,
               {},
               -1};
  Dims kept;
  for (std::size_t i = 0; i < reduced.size(); ++i) {
    if (reduced[i]) result.dims[i] = 1;
    if (keep_dims || !reduced[i]) kept.push_back(result.dims[i]);
  }
  return reshape(result, kept);
}

Value Builder::broadcast(Operation operation, Value a, Value b) {
  const std::size_t rank = std::max(a.dims.size(), b.dims.size());
  a = reshape(a, with_rank(a.dims, rank));
  b = reshape(b, with_rank(b.dims, rank));
  const bool b_leads =
      tensor(a).is_constant() || (!tensor(b).is_constant() && count(b.dims) > count(a.dims));
  Value result = like(b_leads ? b : a, 0);
  for (std::size_t i = 0; i < rank; ++i) {
    result.dims[i] = std::max(a.dims[i], b.dims[i]);
    require(a.dims[i] == b.dims[i] || a.dims[i] == 1 || b.dims[i] == 1,
            "({}) and ({}) cannot be broadcast together", fmt::join(a.dims, ", "),
            fmt::join(b.dims, ", "));
  }
  const Shape shape = shape_of(in_memory(result.dims, result.order));
  const std::vector<TensorId> inputs{operand(a, result.order), operand(b, result.order)};
  for (const TensorId id : inputs) {
    const std::uint32_t outermost = graph_.tensors[id].shape[0];
    if (outermost != 1 && outermost != shape[0]) require_four_dimensions(result.dims);
  }
  result.tensor = add(std::move(operation), inputs, shape);
  return result;
}

Value Builder::elementwise(std::uint32_t kernel, const Value& a, const Value& b) {
  return broadcast(Elementwise{kernel}, a, b);
}

Value Builder::prelu(const Value& x, const Value& slopes) {
  Value result = broadcast(Transform{RVDLA_KERNEL_PRELU}, x, slopes);
  require(result.dims == x.dims, "its slopes are larger than its input");
  return result;
}

Value Builder::transform(std::uint32_t kernel, const Value& x, float gain) {
  require(std::isfinite(gain), "its slope is not finite");
  return like(x, add(Transform{kernel, gain}, {x.tensor}, tensor(x).shape));
}

Value Builder::transform_along(std::uint32_t kernel, const Value& x, std::int64_t along,
                               float gain) {
  require(std::isfinite(gain) && gain > 0, "beta must be above 0");
  Value result = like(x, 0);
  std::stable_partition(result.order.begin(), result.order.end(),
                        [last = axis(along, x.rank())](std::int64_t each) { return each != last; });
  const TensorId input = operand(x, result.order);
  result.tensor = add(Transform{kernel, gain}, {input}, graph_.tensors[input].shape);
  return result;
}

Value Builder::clamp(const Value& x, const Range& range) {
  require(range.min <= range.max && range.min < Range().max && range.max > Range().min,
          "its bounds leave no value");
  return range.is_open() ? x : like(x, add(Transform{}, {x.tensor}, tensor(x).shape, range));
}

Value Builder::pad(const Value& x, const Dims& before, const Dims& after, float value) {
  require_four_dimensions(x.dims);
  require(before.size() == x.dims.size() && after.size() == x.dims.size(),
          "it needs two pads for each of {} dimensions", x.rank());
  Value result = like(x, 0);
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i] < 0 || after[i] < 0) throw Unsupported("a pad is negative");
    require(before[i] <= kMaxSize && after[i] <= kMaxSize, "a pad is more than {}", kMaxSize);
    result.dims[i] += before[i] + after[i];
  }
  // A convolution usually follows, and can take the padding over if the channels are innermost.
  if (x.rank() == 4 && x.order == Dims{0, 1, 2, 3} && before[1] + after[1] == 0 &&
      before[3] + after[3] != 0 && before[2] + after[2] != 0)
    result.order = {0, 2, 3, 1};
  Pad operation;
  const Dims pads = in_memory(before, result.order);
  std::copy(pads.rbegin(), pads.rend(), operation.before.rbegin());
  const TensorId input = operand(x, result.order);
  result.tensor = add(operation, {input, constant({}, {value}).tensor},
                      shape_of(in_memory(result.dims, result.order)));
  return result;
}

Value Builder::concatenate(const std::vector<Value>& parts, std::int64_t along) {
  require(!parts.empty(), "it has no input");
  Value result = like(parts[0], 0);
  require_four_dimensions(result.dims);
  along = axis(along, result.rank());
  result.dims[along] = 0;
  std::vector<TensorId> inputs;
  for (const Value& part : parts) {
    Dims others = part.dims;
    if (part.rank() == result.rank()) others[along] = result.dims[along];
    require(others == result.dims, "a part of shape ({}) does not match the first",
            fmt::join(part.dims, ", "));
    result.dims[along] += part.dims[along];
    inputs.push_back(operand(part, result.order));
  }
  const std::size_t from_end =
      result.order.end() - std::find(result.order.begin(), result.order.end(), along);
  result.tensor = add(Concatenate{RVDLA_TENSOR_MAX_RANK - from_end}, inputs,
                      shape_of(in_memory(result.dims, result.order)));
  return result;
}

}  // namespace rvdla::compiler
