// Operators that give an array another shape, or make one from shapes and constants.

#include <fmt/format.h>

#include <numeric>

#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

bool is_empty(const Dims& dims) { return std::count(dims.begin(), dims.end(), 0) != 0; }

TfliteOperand vector_of(Builder& build, const Dims& integers) {
  if (integers.empty()) return EmptyArray{{0}};
  return build.constant({static_cast<std::int64_t>(integers.size())},
                        {integers.begin(), integers.end()});
}

// Older models have the shape in their options, where (0) stands for a scalar.
Dims new_shape_of(Operator& op) {
  Dims dims = op.options.integers("new_shape");
  if (op.has(1) && op.stated(1).type == Type::INT32 && op.dims(1).size() == 1)
    return op.integers(1);
  if (dims.empty()) return op.result().dims;
  if (dims == Dims{0}) dims.clear();
  return dims;
}

float real_scalar(Operator& op, std::size_t position) {
  const std::optional<std::vector<float>> known = known_values(op.build, op.any(position));
  if (!known)
    throw Unsupported(fmt::format("input {} is not known until the model runs", position));
  op.build.require(known->size() == 1, "input {} needs one value", position);
  return known->front();
}

}  // namespace

Results reshape(Operator& op) {
  Dims dims = new_shape_of(op);
  if (is_empty(op.dims(0)) && is_empty(dims)) return {EmptyArray{dims}};
  const Value x = op.raw(0);
  const auto open = std::find(dims.begin(), dims.end(), -1);
  if (open != dims.end()) {
    *open = 1;
    *open = static_cast<std::int64_t>(op.build.count(x.dims) / op.build.count(dims));
  }
  return {op.build.reshape(x, dims)};
}

Results squeeze(Operator& op) {
  const Value x = op.raw(0);
  std::set<std::int64_t> named;
  for (const std::int64_t each : op.options.integers("squeeze_dims"))
    named.insert(op.build.axis(each, x.rank()));
  Dims dims;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const bool goes = named.empty() ? x.dims[axis] == 1 : named.count(axis) != 0;
    if (!goes) dims.push_back(x.dims[axis]);
  }
  return {op.build.reshape(x, dims)};
}

Results expand_dims(Operator& op) {
  const Value x = op.raw(0);
  Dims dims = x.dims;
  dims.insert(dims.begin() + op.build.axis(op.integer(1), x.rank() + 1), 1);
  return {op.build.reshape(x, dims)};
}

Results transpose(Operator& op) {
  const Value x = op.raw(0);
  Dims axes = op.integers(1);
  for (std::int64_t& each : axes) each = op.build.axis(each, x.rank());
  return {op.build.transpose(x, axes)};
}

Results broadcast_to(Operator& op) { return {op.build.expand(op.raw(0), op.integers(1))}; }

Results tile(Operator& op) { return {op.build.tile(op.raw(0), op.integers(1))}; }

Results shape(Operator& op) {
  // The output's own type says the same.
  op.options.ignore({"out_type"});
  return {vector_of(op.build, op.dims(0))};
}

Results rank(Operator& op) {
  return {op.build.constant({}, {static_cast<float>(op.dims(0).size())})};
}

Results broadcast_shapes(Operator& op) {
  return {vector_of(op.build, op.build.broadcast_dims(op.integers(0), op.integers(1)))};
}

Results fill(Operator& op) {
  const Dims dims = op.integers(0);
  if (is_empty(dims)) return {EmptyArray{dims}};
  return {op.build.expand(op.build.reshape(op.raw(1), {}), dims)};
}

Results zeros_like(Operator& op) {
  const Dims dims = op.dims(0);
  if (is_empty(dims)) return {EmptyArray{dims}};
  // It is the elements that are zero.
  float real = 0;
  if (op.is_quantised() && !op.result().scales.empty())
    real = -static_cast<float>(op.result().zero_points[0]) * op.result_format().scale;
  return {op.build.constant(dims, std::vector<float>(op.build.count(dims), real))};
}

Results range(Operator& op) {
  const float start = real_scalar(op, 0);
  const float step = real_scalar(op, 2);
  const float steps = std::ceil((real_scalar(op, 1) - start) / step);
  op.build.require(steps >= 0 && steps <= static_cast<float>(kMaxElements),
                   "its steps lead away from its limit, or are too many");
  if (steps == 0) return {EmptyArray{{0}}};
  std::vector<float> values(static_cast<std::size_t>(steps), start);
  for (std::size_t i = 1; i < values.size(); ++i) values[i] = values[i - 1] + step;
  return {op.build.constant({static_cast<std::int64_t>(steps)}, std::move(values))};
}

Results one_hot(Operator& op) {
  Builder& build = op.build;
  const Value indices = op.any(0);
  const std::int64_t depth = op.integer(1);
  const std::int64_t axis = build.axis(op.options.integer("axis"), indices.rank() + 1);
  Dims dims = indices.dims;
  dims.insert(dims.begin() + axis, 1);
  Dims along(dims.size(), 1);
  along[axis] = depth;
  std::vector<float> classes(build.count(along));
  std::iota(classes.begin(), classes.end(), 0);
  const Value is_on = build.binary(RVDLA_BINARY_EQUAL, build.reshape(indices, dims),
                                   build.constant(along, std::move(classes)));
  const Value on = build.reshape(op.raw(2), {});
  return {build.select(is_on, on, build.reshape(op.raw(3), {}))};
}

}  // namespace rvdla::compiler::lite
