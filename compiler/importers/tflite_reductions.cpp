// Operators that take many elements along an axis together.

#include <fmt/format.h>

#include "compiler/importers/compositions.hpp"
#include "compiler/importers/tflite_integers.hpp"
#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

// Each once, and in order.
Dims axes_of(Operator& op, const Value& x) {
  std::set<std::int64_t> axes;
  for (const std::int64_t each : op.integers(1)) axes.insert(op.build.axis(each, x.rank()));
  return {axes.begin(), axes.end()};
}

Value wide_sum(Operator& op, const Value& x, const Dims& axes, bool keep_dims) {
  Builder& build = op.build;
  Dims order;
  Dims dims;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const bool is_kept = !std::binary_search(axes.begin(), axes.end(), axis);
    if (is_kept) order.push_back(axis);
    if (is_kept || keep_dims) dims.push_back(is_kept ? x.dims[axis] : 1);
  }
  order.insert(order.begin(), axes.begin(), axes.end());
  const std::uint64_t sums = build.count(dims);
  const std::uint64_t terms = build.count(x.dims) / sums;
  rvdla_scale scale = scale_of(op.format(0).step() / op.result_format().step());
  if (op.code == Code::MEAN) scale = divided(scale, terms);
  const auto columns = static_cast<std::int64_t>(sums);
  const Value rows =
      build.reshape(build.transpose(x, order), {static_cast<std::int64_t>(terms), columns});
  const Call call{RVDLA_KERNEL_WIDE_SUM, scale, op.code == Code::MEAN ? "mean" : "sum"};
  return build.reshape(build.call(call, {rows}, {{{columns}, op.result_format()}})[0], dims);
}

// Over all of a sequence or an image, which the accelerator can do.
bool is_global_pool(const Value& x, const Dims& axes) {
  const bool is_spatial =
      (x.rank() == 3 && axes == Dims{1}) || (x.rank() == 4 && axes == Dims{1, 2});
  return is_spatial && *std::max_element(x.dims.begin() + 1, x.dims.end() - 1) <= kMaxSize;
}

Value global_max_pool(Builder& build, const Value& x, bool keep_dims) {
  const std::int64_t rows = x.rank() == 4 ? x.dims[kHeight] : 1;
  const std::int64_t columns = x.dims[x.rank() - 2];
  const Value image = build.reshape(x, {x.dims.front(), rows, columns, x.dims.back()});
  Dims dims(keep_dims ? x.dims.size() : 2, 1);
  dims.front() = x.dims.front();
  dims.back() = x.dims.back();
  return build.reshape(build.pooling(image, RVDLA_POOL_MAX, {{{rows}, {columns}}}), dims);
}

// These kernels write elements of their own format, whatever the model states.
Value along_rows(Operator& op, const Call& call, std::vector<Value> inputs, const Format& own) {
  const Dims dims = inputs[0].dims;
  op.build.require(!dims.empty(), "its input is a scalar");
  const Dims rows{static_cast<std::int64_t>(op.build.count(dims)) / dims.back(), dims.back()};
  inputs[0] = op.build.reshape(inputs[0], rows);
  const Value result = op.build.reshape(op.build.call(call, inputs, {{rows, own}})[0], dims);
  return relabelled(op.build, result, own, op.result_format());
}

// Steps of the input, as an argument of unit_exp().
rvdla_scale to_argument(Operator& op, const Value& x, float beta) {
  if (!x.dims.empty() && x.dims.back() > RVDLA_WIDE_SOFTMAX_MAX_SA8_ROW)
    throw Unsupported(
        fmt::format("a row has more than {} elements", RVDLA_WIDE_SOFTMAX_MAX_SA8_ROW));
  return signed_scale(op.build, std::ldexp(beta * op.format(0).step(), 26));
}

}  // namespace

Results sum_or_mean(Operator& op) {
  const Value x = op.input(0);
  const Dims axes = axes_of(op, x);
  const bool keep_dims = op.options.flag("keep_dims");
  if (op.result().type == Type::INT16) return {wide_sum(op, x, axes, keep_dims)};
  const Value result = op.build.reduce(op.variant, x, axes, keep_dims);
  if (!op.result().is_plain()) return {result};
  return {op.build.function({RVDLA_FUNCTION_TRUNC, 0, 0}, result)};
}

Results reduce_product(Operator& op) {
  if (op.is_quantised()) throw Unsupported("it is quantised");
  const Value x = op.input(0);
  return {
      op.build.reduce(RVDLA_REDUCTION_PRODUCT, x, axes_of(op, x), op.options.flag("keep_dims"))};
}

Results reduce_extreme(Operator& op) {
  const Value x = op.raw(0);
  const Dims axes = axes_of(op, x);
  const bool keep_dims = op.options.flag("keep_dims");
  if (op.code == Code::REDUCE_MAX && !op.result().is_plain() && is_global_pool(x, axes))
    return {global_max_pool(op.build, x, keep_dims)};
  return {op.build.reduce(op.variant, x, axes, keep_dims)};
}

Results position_of_extreme(Operator& op) {
  const auto type = static_cast<Type>(op.options.integer("output_type"));
  op.build.require(op.result().is_plain() && (type == op.result().type || type == Type{}),
                   "its output is not of its output_type");
  return {op.build.position_of(op.variant, op.any(0), op.integer(1), false)};
}

Results softmax(Operator& op) {
  Builder& build = op.build;
  const float beta = op.options.real("beta");
  if (op.result().type != Type::INT16) {
    const Value result = build.transform_along(RVDLA_KERNEL_SOFTMAX, op.input(0), -1, beta);
    if (!op.is_quantised()) return {result};
    const Format own = Format::sa8(0x1p-8F, INT8_MIN);
    return {relabelled(build, build.quantised(result, own), own, op.result_format())};
  }
  build.require(beta > 0, "beta must be above 0");
  const Value x = op.any(0);
  const Format in = op.format(0);
  // The knots of exp reach from -10 to 0.
  const rvdla_scale scale = in.is_sa8()
                                ? to_argument(op, x, beta)
                                : signed_scale(build, in.scale * beta / (10.0 / UINT16_MAX));
  return {along_rows(op, {RVDLA_KERNEL_WIDE_SOFTMAX, scale}, {x, softmax_knots(build)},
                     op.result_format())};
}

Results log_of_softmax(Operator& op) {
  const Value x = op.input(0);
  if (!op.is_quantised()) return {log_softmax(op.build, x, -1)};
  if (op.result().type == Type::INT16) throw Unsupported("it has 16-bit activations");
  return {along_rows(op, {RVDLA_KERNEL_LOG_SOFTMAX, to_argument(op, x, 1)}, {x},
                     Format::sa8(0x1p-4F, INT8_MAX))};
}

Results l2_normalise(Operator& op) {
  const Value x = op.input(0);
  if (!op.is_quantised()) return {op.build.transform_along(RVDLA_KERNEL_L2_NORMALIZE, x, -1)};
  if (op.result().type == Type::INT16) throw Unsupported("it has 16-bit activations");
  const rvdla_unit_rows_config config{op.result().type == Type::UINT8 ? 7U : 0U};
  return {along_rows(op, {RVDLA_KERNEL_UNIT_ROWS, config}, {x}, Format::sa8(0x1p-7F, 0))};
}

}  // namespace rvdla::compiler::lite
