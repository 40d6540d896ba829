// Operators that take parts of an array.

#include <fmt/format.h>

#include <bitset>
#include <numeric>

#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

std::vector<Positions> all_of(const Value& x) {
  std::vector<Positions> by_axis;
  by_axis.reserve(x.dims.size());
  for (const std::int64_t size : x.dims) by_axis.push_back({0, 1, size});
  return by_axis;
}

// `dims` is the shape of the part, in which axes of 1 may have come or gone.
TfliteOperand part_of(Builder& build, const Value& x, const std::vector<Positions>& by_axis,
                      const Dims& dims) {
  if (std::count(dims.begin(), dims.end(), 0) != 0) return EmptyArray{dims};
  return build.reshape(build.slice(x, by_axis), dims);
}

// As in Python: negative places count from the end, and an absent one is that end.
Positions between(std::optional<std::int64_t> begin, std::optional<std::int64_t> end,
                  std::int64_t step, std::int64_t size) {
  const std::int64_t least = step > 0 ? 0 : -1;
  const std::int64_t most = least + size;
  const auto place = [&](std::int64_t given) {
    return std::clamp(given < 0 ? given + size : given, least, most);
  };
  std::int64_t first = step > 0 ? least : most;
  std::int64_t last = step > 0 ? most : least;
  if (begin) first = place(*begin);
  if (end) last = place(*end);
  const std::int64_t distance = step > 0 ? last - first : first - last;
  return {first, step, distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0};
}

Results parts_along(Operator& op, std::size_t position, std::int64_t axis, const Dims& sizes,
                    bool drops_axis) {
  op.build.require(sizes.size() == op.outputs(), "it makes {} parts, and has {} outputs",
                   sizes.size(), op.outputs());
  Results parts;
  parts.reserve(sizes.size());
  std::int64_t start = 0;
  for (const std::int64_t size : sizes) {
    const Value x = op.raw(position, parts.size());
    std::vector<Positions> by_axis = all_of(x);
    by_axis[axis] = {start, 1, size};
    start += size;
    Dims dims = x.dims;
    dims[axis] = size;
    if (drops_axis) dims.erase(dims.begin() + axis);
    parts.push_back(part_of(op.build, x, by_axis, dims));
  }
  return parts;
}

std::int64_t count_of_parts(Operator& op, const char* option) {
  const std::int64_t count = op.options.integer(option);
  op.build.require(count > 0 && count == static_cast<std::int64_t>(op.outputs()),
                   "its {} is {}, and it has {} outputs", option, count, op.outputs());
  return count;
}

Value indices_of(Operator& op, std::size_t position) {
  op.build.require(op.stated(position).is_plain(), "its indices are of type {}",
                   name_of(op.stated(position).type));
  return op.any(position);
}

}  // namespace

Results slice(Operator& op) {
  const Value x = op.raw(0);
  const Dims begins = op.integers(1);
  Dims sizes = op.integers(2);
  op.build.require(begins.size() == x.dims.size() && sizes.size() == x.dims.size(),
                   "it needs a start and a size for each of {} dimensions", x.rank());
  std::vector<Positions> by_axis = all_of(x);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] == -1) sizes[i] = x.dims[i] - begins[i];
    op.build.require(begins[i] >= 0 && sizes[i] >= 0 && begins[i] + sizes[i] <= x.dims[i],
                     "{} elements from {} do not lie within {}", sizes[i], begins[i], x.dims[i]);
    by_axis[i] = {begins[i], 1, sizes[i]};
  }
  return {part_of(op.build, x, by_axis, sizes)};
}

Results strided_slice(Operator& op) {
  const Value x = op.raw(0);
  const Dims begins = op.integers(1);
  const Dims ends = op.integers(2);
  const Dims steps = op.integers(3);
  const std::size_t entries = begins.size();
  op.build.require(ends.size() == entries && steps.size() == entries && entries < 32,
                   "it needs as many starts as ends and strides");
  const bool ends_are_sizes = op.options.flag("offset");
  const auto mask = [&op](const char* name) { return std::bitset<32>(op.options.integer(name)); };
  const std::bitset<32> open_begins = mask("begin_mask");
  const std::bitset<32> open_ends = mask("end_mask");
  const std::bitset<32> ellipses = mask("ellipsis_mask");
  const std::bitset<32> new_axes = mask("new_axis_mask");
  const std::bitset<32> dropped = mask("shrink_axis_mask");

  std::vector<Positions> by_axis = all_of(x);
  Dims dims;
  std::int64_t axis = 0;
  const auto keep_whole_until = [&](std::int64_t end) {
    for (; axis < end; ++axis) dims.push_back(x.dims[axis]);
  };
  for (std::size_t i = 0; i < entries; ++i) {
    if (ellipses[i]) {
      std::int64_t later = 0;
      for (std::size_t j = i + 1; j < entries; ++j) later += new_axes[j] ? 0 : 1;
      keep_whole_until(x.rank() - later);
      continue;
    }
    if (new_axes[i]) {
      dims.push_back(1);
      continue;
    }
    op.build.require(axis < x.rank(), "it slices more than {} dimensions", x.rank());
    op.build.require(steps[i] != 0, "a stride is 0");
    std::optional<std::int64_t> begin;
    std::optional<std::int64_t> end;
    if (!open_begins[i]) begin = begins[i];
    if (!open_ends[i]) end = ends_are_sizes ? begins[i] + ends[i] : ends[i];
    by_axis[axis] = between(begin, end, steps[i], x.dims[axis]);
    if (dropped[i]) {
      by_axis[axis] = {op.build.axis(begin.value_or(by_axis[axis].start), x.dims[axis]), 1, 1};
    } else {
      dims.push_back(by_axis[axis].count);
    }
    ++axis;
  }
  keep_whole_until(x.rank());
  return {part_of(op.build, x, by_axis, dims)};
}

Results split(Operator& op) {
  const Value x = op.any(1);
  const std::int64_t axis = op.build.axis(op.integer(0), x.rank());
  const std::int64_t count = count_of_parts(op, "num_splits");
  op.build.require(x.dims[axis] % count == 0, "{} elements do not make {} equal parts",
                   x.dims[axis], count);
  return parts_along(op, 1, axis, Dims(count, x.dims[axis] / count), false);
}

Results split_by_sizes(Operator& op) {
  const Value x = op.any(0);
  Dims sizes = op.integers(1);
  const std::int64_t axis = op.build.axis(op.integer(2), x.rank());
  count_of_parts(op, "num_splits");
  const auto total = [&sizes] { return std::accumulate(sizes.begin(), sizes.end(), INT64_C(0)); };
  const auto open = std::find(sizes.begin(), sizes.end(), -1);
  if (open != sizes.end()) *open += x.dims[axis] - total();
  op.build.require(total() == x.dims[axis] && *std::min_element(sizes.begin(), sizes.end()) >= 0,
                   "its parts do not add up to {}", x.dims[axis]);
  return parts_along(op, 0, axis, sizes, false);
}

Results unpack(Operator& op) {
  const Value x = op.any(0);
  const std::int64_t axis = op.build.axis(op.options.integer("axis"), x.rank());
  const std::int64_t count = count_of_parts(op, "num");
  op.build.require(count == x.dims[axis], "it makes {} parts of {}", count, x.dims[axis]);
  return parts_along(op, 0, axis, Dims(count, 1), true);
}

Results reverse(Operator& op) {
  const Value x = op.raw(0);
  std::vector<Positions> by_axis = all_of(x);
  for (const std::int64_t each : op.integers(1)) {
    const std::int64_t axis = op.build.axis(each, x.rank());
    by_axis[axis] = {x.dims[axis] - 1, -1, x.dims[axis]};
  }
  return {op.build.slice(x, by_axis)};
}

Results gather(Operator& op) {
  Builder& build = op.build;
  const Value x = op.raw(0);
  const Value indices = indices_of(op, 1);
  const std::int64_t axis = build.axis(op.options.integer("axis"), x.rank());
  std::int64_t shared = op.options.integer("batch_dims");
  if (shared < 0) shared += indices.rank();
  build.require(shared >= 0 && shared <= axis && shared <= indices.rank() &&
                    std::equal(x.dims.begin(), x.dims.begin() + shared, indices.dims.begin()),
                "its batch_dims do not suit its inputs");
  if (build.count({x.dims.begin(), x.dims.begin() + shared}) != 1)
    throw Unsupported("it has batch_dims, and a batch of more than 1");
  const Dims own(indices.dims.begin() + shared, indices.dims.end());
  return {build.gather(x, build.reshape(indices, own), axis)};
}

// The leading axes become one, and each list of indices becomes a place on it.
Results gather_nd(Operator& op) {
  Builder& build = op.build;
  const Value x = op.raw(0);
  Dims dims = indices_of(op, 1).dims;
  build.require(!dims.empty() && dims.back() <= x.rank(), "its indices do not suit its input");
  const std::int64_t depth = dims.back();
  dims.pop_back();
  const Dims indices = op.integers(1);
  std::vector<float> places(build.count(dims));
  for (std::size_t i = 0; i < places.size(); ++i) {
    std::int64_t place = 0;
    for (std::int64_t axis = 0; axis < depth; ++axis) {
      const std::int64_t index = indices[i * depth + axis];
      build.require(index >= 0 && index < x.dims[axis], "index {} is out of range", index);
      place = place * x.dims[axis] + index;
    }
    if (place > 1 << 24) throw Unsupported("its input is too large");
    places[i] = static_cast<float>(place);
  }
  Dims merged(x.dims.begin() + depth - 1, x.dims.end());
  merged[0] = static_cast<std::int64_t>(build.count({x.dims.begin(), x.dims.begin() + depth}));
  const Value list = build.quantised(build.constant(dims, std::move(places)), Format::int32());
  return {build.gather(build.reshape(x, merged), list, 0)};
}

Results look_up(Operator& op) {
  const Value indices = indices_of(op, 0);
  op.require_rank(indices, 1);
  const Value rows = op.result().is_real() ? op.reals(1) : op.raw(1);
  return {op.build.gather(rows, indices, 0)};
}

}  // namespace rvdla::compiler::lite
