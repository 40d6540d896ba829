// Plain recurrent cells and SVDF, and what they share with the LSTM.

#include <fmt/format.h>

#include <numeric>

#include "compiler/importers/compositions.hpp"
#include "compiler/importers/tflite_integers.hpp"
#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

using Activation = tflite::ActivationFunctionType;

enum SvdfInput : std::size_t { kInput, kFeatureWeights, kTimeWeights, kBias, kMemory };

struct SvdfSizes {
  std::int64_t batch;
  std::int64_t inputs;
  std::int64_t filters;
  std::int64_t length;
  std::int64_t units;

  Dims memory() const { return {batch, filters, length}; }
};

Value integer_svdf(Operator& op, const Value& x, const Value& memory, const SvdfSizes& size) {
  Builder& build = op.build;
  op.require_type(kInput, Type::INT8);
  op.require_type(kTimeWeights, op.stated(kMemory).type);
  // TensorFlow Lite requires this, and leaves the clamp to the output's range.
  if (static_cast<Activation>(op.options.integer("fused_activation_function")) != Activation::RELU)
    throw Unsupported("it is quantised, and its fused_activation_function is not RELU");
  const Format in = op.format(kInput);
  const Format kept = op.format(kMemory);
  const Format out = op.result_format();
  const IntegerMatrix features =
      integer_matrix(op, kFeatureWeights, {size.filters, size.inputs}, in.zero_point);
  const rvdla_svdf_config config{
      signed_scale(build, in.scale * features.scale / kept.scale),
      signed_scale(build, kept.scale * op.format(kTimeWeights).scale / out.scale)};
  const std::vector<Value> results = build.call(
      {RVDLA_KERNEL_SVDF, config},
      {x, memory, build.elements({size.filters, size.inputs}, Format::sa8(1, 0), features.elements),
       records(build, features.offsets), op.any(kTimeWeights),
       records(build, integer_vector(op, kBias, size.units, Type::INT32))},
      {{{size.batch, size.units}, out}, {size.memory(), kept}});
  op.update(kMemory, results[1]);
  return results[0];
}

Value real_svdf(Operator& op, const Value& x, const Value& memory, const SvdfSizes& size) {
  Builder& build = op.build;
  op.require_type(kMemory, Type::FLOAT32);
  const Value features = build.matmul(x, build.transpose(op.reals(kFeatureWeights), {1, 0}));
  Value next = build.reshape(features, {size.batch, size.filters, 1});
  if (size.length > 1)
    next = build.concatenate({build.slice(memory, 2, {1, 1, size.length - 1}), next}, 2);
  op.update(kMemory, next);
  const Value weighted = build.elementwise(RVDLA_KERNEL_ELTWISE_MUL, next, op.reals(kTimeWeights));
  const Dims by_unit{size.batch, size.units, size.filters / size.units * size.length};
  Value sums = build.reduce(RVDLA_REDUCTION_SUM, build.reshape(weighted, by_unit), {2}, false);
  if (op.has(kBias)) sums = build.elementwise(RVDLA_KERNEL_ELTWISE_ADD, sums, op.reals(kBias));
  return apply_function(build, recurrent_activation(op), sums);
}

}  // namespace

rvdla_function_config recurrent_activation(Operator& op) {
  if (static_cast<Activation>(op.options.integer("fused_activation_function")) == Activation::TANH)
    return {RVDLA_FUNCTION_TANH, 0, 0};
  const Range range = op.activation_range();
  return {RVDLA_FUNCTION_CLAMP, range.min, range.max};
}

IntegerMatrix integer_matrix(Operator& op, std::size_t position, const Dims& dims,
                             std::int32_t zero_point) {
  op.require_type(position, Type::INT8);
  op.build.require(op.stated(position).dims == dims, "input {} should be of shape ({})", position,
                   fmt::join(dims, ", "));
  const Dims elements = op.elements(position);
  IntegerMatrix matrix{std::string(op.stated(position).data), {}, op.format(position).scale};
  matrix.offsets.reserve(dims[0]);
  for (auto row = elements.begin(); row != elements.end(); row += dims[1]) {
    const std::int64_t sum = std::accumulate(row, row + dims[1], INT64_C(0));
    matrix.offsets.push_back(static_cast<std::int32_t>(-zero_point * sum));
  }
  return matrix;
}

std::vector<std::int32_t> integer_vector(Operator& op, std::size_t position, std::int64_t size,
                                         Type type) {
  if (!op.has(position)) return std::vector<std::int32_t>(size);
  op.require_type(position, type);
  const Dims elements = op.elements(position);
  op.build.require(static_cast<std::int64_t>(elements.size()) == size,
                   "input {} should have {} elements", position, size);
  return {elements.begin(), elements.end()};
}

Results rnn(Operator& op) {
  constexpr std::size_t kHidden = 4;
  Builder& build = op.build;
  // With 8-bit weights the reference rounds its input and state as it runs, and rvdla does not.
  op.options.ignore({"asymmetric_quantize_inputs"});
  op.require_type(0, Type::FLOAT32);
  op.require_type(kHidden, Type::FLOAT32);
  const bool is_sequence = op.code != Code::RNN;
  const bool batch_first = is_sequence && !op.options.flag("time_major");
  Value x = op.input(0);
  op.require_rank(x, is_sequence ? 3 : 2);
  if (!is_sequence) x = build.reshape(x, {1, x.dims[0], x.dims[1]});
  if (batch_first) x = build.transpose(x, {1, 0, 2});

  RecurrentLayer layer;
  layer.cell = RVDLA_CELL_RNN;
  layer.input_weights = op.reals(1);
  layer.recurrent_weights = op.reals(2);
  layer.input_bias = op.reals(3);
  layer.candidate = recurrent_activation(op);
  const RecurrentResult result = recurrent(build, layer, x, {op.any(kHidden), std::nullopt});
  op.update(kHidden, result.last.hidden.value());
  if (!is_sequence) return {result.last.hidden.value()};
  return {batch_first ? build.transpose(result.sequence, {1, 0, 2}) : result.sequence};
}

Results svdf(Operator& op) {
  op.options.ignore({"asymmetric_quantize_inputs"});
  const Value x = op.input(kInput);
  op.require_rank(x, 2);
  const Dims& time = op.stated(kTimeWeights).dims;
  const std::int64_t rank = op.options.integer("rank");
  op.build.count(time);
  op.build.require(time.size() == 2 && rank > 0 && time[0] % rank == 0,
                   "time weights of shape ({}) do not suit a rank of {}", fmt::join(time, ", "),
                   rank);
  const SvdfSizes size{x.dims[0], x.dims[1], time[0], time[1], time[0] / rank};
  const Value memory = op.build.reshape(op.any(kMemory), size.memory());
  return {op.is_quantised() ? integer_svdf(op, x, memory, size) : real_svdf(op, x, memory, size)};
}

}  // namespace rvdla::compiler::lite
