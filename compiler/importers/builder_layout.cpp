// Where the elements of values lie in memory.

#include <fmt/format.h>

#include "compiler/importers/builder.hpp"

namespace rvdla::compiler {
namespace {

// Those whose size is not 1.
Dims real_axes(const Dims& dims) {
  Dims axes;
  for (std::size_t i = 0; i < dims.size(); ++i) {
    if (dims[i] != 1) axes.push_back(static_cast<std::int64_t>(i));
  }
  return axes;
}

// The strides with which the same memory has the shape `to`. There are none if that merges axes
// that do not follow each other in memory.
std::optional<Dims> strides_in_place(const Dims& from, const Dims& strides, const Dims& to) {
  Dims result(to.size());
  Dims unused = real_axes(from);
  // What the new axes have not yet taken of the old ones, from the last.
  std::int64_t left = 1;
  std::int64_t stride = 1;
  for (std::size_t i = to.size(); i-- > 0;) {
    while (left % to[i] != 0) {
      const std::int64_t next = unused.back();
      unused.pop_back();
      if (left == 1) stride = strides[next];
      if (strides[next] != stride * left) return std::nullopt;
      left *= from[next];
    }
    result[i] = stride;
    stride *= to[i];
    left /= to[i];
  }
  return result;
}

}  // namespace

TensorId Builder::view(TensorId id, const Shape& shape) {
  if (graph_.tensors[id].shape == shape) return id;
  if (!graph_.tensors[id].is_constant()) return add(Reshape{}, {id}, shape);
  const auto [entry, is_new] = moved_constants_.try_emplace({id, {{shape.begin(), shape.end()}}});
  if (is_new) entry->second = add(Reshape{}, {id}, shape);
  Tensor& reshaped = graph_.tensors[entry->second];
  reshaped.format = graph_.tensors[id].format;
  reshaped.elements = graph_.tensors[id].elements;
  return entry->second;
}

Value Builder::arranged(const Value& x, const Dims& order) {
  // Axes of 1 need not move, and those that stay neighbours move as one.
  const auto moving = [&x](Dims axes) {
    axes.erase(std::remove_if(axes.begin(), axes.end(),
                              [&x](std::int64_t each) { return x.dims[each] == 1; }),
               axes.end());
    return axes;
  };
  const Dims from = moving(x.order);
  const Dims to = moving(order);
  Dims sizes;
  Dims targets;
  std::int64_t last = 0;
  for (const std::int64_t each : from) {
    const std::int64_t target = std::find(to.begin(), to.end(), each) - to.begin();
    if (sizes.empty() || target != last + 1) {
      sizes.push_back(1);
      targets.push_back(target);
    }
    sizes.back() *= x.dims[each];
    last = target;
  }
  Value result = x;
  result.order = order;
  if (sizes.size() <= 1) return result;
  if (sizes.size() > RVDLA_TENSOR_MAX_RANK) {
    result.tensor = strided(x, 0, x.dims, strides_of(x), order).tensor;
    return result;
  }
  const std::pair<TensorId, std::vector<Dims>> key{x.tensor, {sizes, targets}};
  if (const auto made = moved_constants_.find(key); made != moved_constants_.end()) {
    result.tensor = made->second;
    return result;
  }

  const Shape source = shape_of(sizes);
  const std::size_t ones = source.size() - sizes.size();
  Permute permute{{0, 1, 2, 3}};
  std::sort(permute.order.begin() + ones, permute.order.end(),
            [&](std::size_t a, std::size_t b) { return targets[a - ones] < targets[b - ones]; });
  Shape shape;
  for (std::size_t i = 0; i < shape.size(); ++i) shape[i] = source[permute.order[i]];
  result.tensor = add(permute, {view(x.tensor, source)}, shape);
  if (tensor(result).is_constant()) moved_constants_[key] = result.tensor;
  return result;
}

TensorId Builder::operand(const Value& x, const Dims& order) {
  return view(arranged(x, order).tensor, shape_of(in_memory(x.dims, order)));
}

Value Builder::transpose(const Value& x, const Dims& axes) const {
  require(axes.size() == x.order.size() &&
              std::is_permutation(axes.begin(), axes.end(), x.order.begin()),
          "({}) is no permutation of {} axes", fmt::join(axes, ", "), x.rank());
  Value result = x;
  result.dims = in_memory(x.dims, axes);
  const auto new_axis = [&axes](std::int64_t old) {
    return std::find(axes.begin(), axes.end(), old) - axes.begin();
  };
  std::transform(x.order.begin(), x.order.end(), result.order.begin(), new_axis);
  if (x.scale_axis >= 0) result.scale_axis = new_axis(x.scale_axis);
  return result;
}

Value Builder::reshape(const Value& x, const Dims& dims) {
  require(count(dims) == count(x.dims), "({}) cannot be reshaped to ({})", fmt::join(x.dims, ", "),
          fmt::join(dims, ", "));
  Value result = natural(x.tensor, dims);
  result.host_type = x.host_type;
  const Dims before = real_axes(x.dims);
  const Dims after = real_axes(dims);
  const bool keeps_axes = in_memory(x.dims, before) == in_memory(dims, after);
  // A constant moves at no cost, and its readers mostly want it in its natural order.
  const bool may_stay = keeps_axes || !tensor(x).is_constant();
  const std::optional<Dims> strides =
      may_stay ? strides_in_place(x.dims, strides_of(x), dims) : std::nullopt;
  if (!strides) {
    result.tensor = arranged(x, natural(0, x.dims).order).tensor;
    return result;
  }
  Dims order = after;
  std::sort(order.begin(), order.end(),
            [&strides](std::int64_t a, std::int64_t b) { return (*strides)[a] > (*strides)[b]; });
  for (std::size_t i = 0; i < after.size(); ++i) {
    result.order[after[i]] = order[i];
    if (keeps_axes && before[i] == x.scale_axis) {
      result.scales = x.scales;
      result.scale_axis = after[i];
    }
  }
  return result;
}

Dims Builder::strides_of(const Value& x) const {
  Dims strides(x.dims.size());
  std::int64_t stride = 1;
  for (auto each = x.order.rbegin(); each != x.order.rend(); ++each) {
    strides[*each] = stride;
    stride *= x.dims[*each];
  }
  return strides;
}

Value Builder::strided(const Value& x, std::int64_t offset, const Dims& dims, const Dims& strides,
                       const Dims& order) {
  Value result{x.tensor, dims, order, x.host_type, {}, -1};
  const Shape shape = shape_of(in_memory(dims, order));
  const Dims dense_strides = strides_of(result);
  bool moves = offset != 0 || shape.elements() != count(x.dims);
  StridedCopy copy{offset, {}};
  for (const std::int64_t each : order) {
    if (dims[each] == 1) continue;
    copy.axes.push_back({dims[each], strides[each]});
    moves = moves || strides[each] != dense_strides[each];
  }
  if (moves) result.tensor = add(std::move(copy), {x.tensor}, shape);
  return result;
}

Shape Builder::around(const Value& x, std::int64_t along) const {
  const std::int64_t inner = strides_of(x)[along];
  const std::int64_t outer = static_cast<std::int64_t>(count(x.dims)) / inner / x.dims[along];
  return shape_of({outer, x.dims[along], inner});
}

}  // namespace rvdla::compiler
