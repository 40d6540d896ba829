// Reductions, functions of elements, and calls of kernels.

#include <fmt/format.h>

#include <numeric>

#include "compiler/importers/builder.hpp"
#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

std::int64_t product(Dims::const_iterator first, Dims::const_iterator end) {
  return std::accumulate(first, end, std::int64_t{1}, std::multiplies<>());
}

// Leaves out axes of 1, and makes one of any neighbours that the same operand is broadcast along.
void merge_axes(Dims& a, Dims& b) {
  Dims merged_a;
  Dims merged_b;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] == 1 && b[i] == 1) continue;
    const bool follows = !merged_a.empty() && (merged_a.back() == 1) == (a[i] == 1) &&
                         (merged_b.back() == 1) == (b[i] == 1);
    if (!follows) {
      merged_a.push_back(1);
      merged_b.push_back(1);
    }
    merged_a.back() *= a[i];
    merged_b.back() *= b[i];
  }
  a = std::move(merged_a);
  b = std::move(merged_b);
}

}  // namespace

Value Builder::reduced(const Value& x, const Dims& axes, bool keep_dims,
                       const std::function<Operation(const Shape&)>& operation) {
  std::vector<bool> chosen(x.dims.size());
  for (const std::int64_t each : axes) chosen[axis(each, x.rank())] = true;
  // The axes to reduce must be neighbours in memory.
  Dims order = x.order;
  const auto is_chosen = [&chosen](std::int64_t each) { return chosen[each]; };
  const auto first = std::find_if(order.begin(), order.end(), is_chosen);
  const auto end = std::stable_partition(first, order.end(), is_chosen);
  const Dims sizes = in_memory(x.dims, order);
  const auto from = sizes.begin() + (first - order.begin());
  const auto to = sizes.begin() + (end - order.begin());
  const std::int64_t width = from == to ? 1 : *(to - 1);
  const Shape shape = shape_of(
      {product(sizes.begin(), from), product(from, to) / width, width, product(to, sizes.end())});
  const TensorId input = view(arranged(x, order).tensor, shape);

  Value result = like(x, add(operation(shape), {input}, {shape[kBatch], 1, 1, shape[kChannels]}));
  result.order = order;
  Dims kept;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (chosen[i]) result.dims[i] = 1;
    if (keep_dims || !chosen[i]) kept.push_back(result.dims[i]);
  }
  return reshape(result, kept);
}

Value Builder::reduce(std::uint32_t reduction, const Value& x, const Dims& axes, bool keep_dims) {
  return reduced(x, axes, keep_dims, [reduction](const Shape& shape) -> Operation {
    const rvdla_reduce_config config{reduction, 0};
    if (reduction == RVDLA_REDUCTION_MAX) return Call{RVDLA_KERNEL_EXTREME, config, "reduce_max"};
    if (reduction == RVDLA_REDUCTION_MIN) return Call{RVDLA_KERNEL_EXTREME, config, "reduce_min"};
    const bool is_window = shape[kHeight] <= kMaxSize && shape[kWidth] <= kMaxSize;
    if (reduction == RVDLA_REDUCTION_PRODUCT || !is_window)
      return Call{RVDLA_KERNEL_REDUCE, config};
    return Mean{reduction == RVDLA_REDUCTION_SUM};
  });
}

Value Builder::mean(const Value& x, const Dims& axes, bool keep_dims) {
  return reduce(RVDLA_REDUCTION_MEAN, x, axes, keep_dims);
}

Value Builder::position_of(std::uint32_t reduction, const Value& x, std::int64_t along,
                           bool takes_last) {
  Value result = reduced(x, {along}, false, [&](const Shape& /*shape*/) {
    return Call{RVDLA_KERNEL_ARG_EXTREME, rvdla_reduce_config{reduction, takes_last},
                reduction == RVDLA_REDUCTION_MAX ? "argmax" : "argmin"};
  });
  result.host_type = RVDLA_HOST_TYPE_INT32;
  return result;
}

Value Builder::broadcast(Operation operation, Value a, Value b) {
  const Dims dims = broadcast_dims(a.dims, b.dims);
  a = reshape(a, with_rank(a.dims, dims.size()));
  b = reshape(b, with_rank(b.dims, dims.size()));
  const bool b_leads =
      tensor(a).is_constant() || (!tensor(b).is_constant() && count(b.dims) > count(a.dims));
  Value result = like(b_leads ? b : a, 0);
  result.dims = dims;
  Dims left = in_memory(a.dims, result.order);
  Dims right = in_memory(b.dims, result.order);
  if (left.size() > RVDLA_TENSOR_MAX_RANK) merge_axes(left, right);
  if (left.size() > RVDLA_TENSOR_MAX_RANK)
    return broadcast(std::move(operation), expand(a, dims), expand(b, dims));
  const TensorId first = view(arranged(a, result.order).tensor, shape_of(left));
  const TensorId second = view(arranged(b, result.order).tensor, shape_of(right));
  result.tensor = add(std::move(operation), {first, second}, shape_of(broadcast_dims(left, right)));
  return result;
}

Value Builder::elementwise(std::uint32_t kernel, const Value& a, const Value& b) {
  return broadcast(Elementwise{kernel}, a, b);
}

Value Builder::binary(std::uint32_t operation, const Value& a, const Value& b) {
  return broadcast(Call{RVDLA_KERNEL_BINARY, rvdla_binary_config{operation}}, a, b);
}

Value Builder::select(const Value& condition, const Value& if_true, const Value& if_false) {
  const Value kept = binary(RVDLA_BINARY_KEEP_IF, if_true, condition);
  const Value others = binary(RVDLA_BINARY_KEEP_UNLESS, if_false, condition);
  Value result = binary(RVDLA_BINARY_ADD, kept, others);
  result.host_type = if_true.host_type;
  return result;
}

Value Builder::prelu(const Value& x, const Value& slopes) {
  Value result = broadcast(Transform{RVDLA_KERNEL_PRELU}, x, slopes);
  require(result.dims == x.dims, "its slopes are larger than its input");
  return result;
}

Value Builder::function(const rvdla_function_config& function, const Value& x) {
  require(!std::isnan(function.a) && !std::isnan(function.b), "a parameter is not a number");
  return like(x, add(Call{RVDLA_KERNEL_FUNCTION, function}, {x.tensor}, tensor(x).shape));
}

Value Builder::table(const std::string& name, const Value& x,
                     const std::vector<std::int8_t>& results, const Format& format,
                     const std::optional<OlderForm>& older) {
  check(format);
  const Value entries = elements({RVDLA_TABLE_ENTRIES_8}, format, std::string(bytes_of(results)));
  const TensorId output = graph_.add_tensor(tensor(x).shape, format);
  append(
      {{}, {}, Call{RVDLA_KERNEL_TABLE, {}, name, older}, {x.tensor, entries.tensor}, output, {}});
  return like(x, output);
}

std::vector<Value> Builder::call(const Call& operation, const std::vector<Value>& inputs,
                                 const std::vector<Result>& results) {
  Node node{{}, {}, operation, {}, 0, {}};
  for (const Value& input : inputs) node.inputs.push_back(dense(input));
  std::vector<Value> outputs;
  for (const Result& result : results) {
    if (result.format) check(*result.format);
    outputs.push_back(
        natural(graph_.add_tensor(shape_of(result.dims), result.format), result.dims));
    if (outputs.size() > 1) node.other_outputs.push_back(outputs.back().tensor);
  }
  node.output = outputs.at(0).tensor;
  append(std::move(node));
  return outputs;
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

}  // namespace rvdla::compiler
