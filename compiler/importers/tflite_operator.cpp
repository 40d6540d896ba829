#include "compiler/importers/tflite_operator.hpp"

#include <fmt/format.h>

#include "compiler/importers/tflite_integers.hpp"
#include "compiler/importers/tflite_interpreter.hpp"

namespace rvdla::compiler::lite {
namespace {

using Activation = tflite::ActivationFunctionType;

}  // namespace

Operator::Operator(Interpreter& owner, Subgraph& subgraph, const Translator& row, const void* table)
    : interpreter(owner),
      build(owner.builder()),
      code(row.code),
      variant(row.variant),
      fields(table, "Operator"),
      subgraph_(subgraph),
      tensors_(subgraph.tensors),
      translate_(row.translate),
      inputs_(fields.integers("inputs")),
      outputs_(fields.integers("outputs")) {
  const auto kind = static_cast<tflite::BuiltinOptions>(fields.integer("builtin_options_type"));
  const void* stated_options = fields.table("builtin_options");
  if (kind != tflite::BuiltinOptions::NONE) {
    std::string name = tflite::EnumNameBuiltinOptions(kind);
    if (name.empty()) name = fmt::format("options of kind {}", static_cast<int>(kind));
    const Fields found(stated_options, name);
    if (kind == row.options) {
      options = found;
    } else {
      found.refuse_unread();
    }
  }
  // The code has chosen the row. Which inputs change follows from it, and intermediates other than
  // those that a translator asks for are left from calibration.
  fields.ignore(
      {"opcode_index", "mutating_variable_inputs", "intermediates", "debug_metadata_index"});
}

void Operator::run() {
  const Results results = translate_(*this);
  options.refuse_unread();
  fields.refuse_unread();
  build.require(results.size() == outputs(), "it has {} outputs, and needs {}", outputs(),
                results.size());
  for (std::size_t i = 0; i < results.size(); ++i) tensors_.define_operand(outputs_[i], results[i]);
}

std::int64_t Operator::input_index(std::size_t position) const {
  build.require(has(position), "input {} is missing", position);
  return inputs_[position];
}

std::int64_t Operator::output_index(std::size_t position) const {
  build.require(position < outputs(), "output {} is missing", position);
  return outputs_[position];
}

const TfliteTensor& Operator::stated(std::size_t position) const {
  return tensors_.described(input_index(position));
}

const TfliteTensor& Operator::result(std::size_t position) const {
  return tensors_.described(output_index(position));
}

std::optional<Format> Operator::format_if_any(std::size_t position) const {
  return tensors_.format(input_index(position));
}

std::optional<Format> Operator::result_format_if_any(std::size_t position) const {
  return tensors_.format(output_index(position));
}

Format Operator::scaled_format(std::int64_t index) const {
  const TfliteTensor& source = tensors_.described(index);
  build.require(source.is_quantised() && !source.scales.empty(), "tensor \"{}\" has no scale",
                printable(source.name));
  return tensors_.format(index).value();
}

Format Operator::format(std::size_t position) const { return scaled_format(input_index(position)); }

Format Operator::result_format() const { return scaled_format(output_index(0)); }

Format Operator::intermediate_format(std::size_t position) {
  const Dims indices = fields.integers("intermediates");
  build.require(position < indices.size(), "intermediate tensor {} is missing", position);
  return scaled_format(indices[position]);
}

Operator* Operator::producer(std::size_t position) const {
  const auto found = subgraph_.producers.find(input_index(position));
  return found != subgraph_.producers.end() ? found->second.get() : nullptr;
}

std::string Operator::variable_key(std::size_t position) const {
  return fmt::format("tensor {} of subgraph {}", input_index(position), subgraph_.number);
}

TfliteOperand Operator::operand(std::size_t position) {
  const std::int64_t index = input_index(position);
  const TfliteTensor& source = stated(position);
  if (!source.is_variable || tensors_.is_defined(index)) return tensors_.operand(index);
  if (!source.data.empty()) throw Unsupported("a variable tensor has data");
  return interpreter.variables().read(variable_key(position), source.dims, format_if_any(position));
}

void Operator::update(std::size_t position, const Value& next) {
  build.require(stated(position).is_variable, "input {} is no variable", position);
  const std::optional<Format> own = format_if_any(position);
  const Value shaped = build.reshape(next, any(position).dims);
  interpreter.variables().assign(variable_key(position), shaped, own);
}

Value Operator::any(std::size_t position) {
  if (!stated(position).is_variable) return tensors_.value(input_index(position));
  const TfliteOperand found = operand(position);
  build.require(std::holds_alternative<Value>(found), "input {} has no elements", position);
  return std::get<Value>(found);
}

Dims Operator::dims(std::size_t position) {
  const TfliteOperand found = operand(position);
  if (const auto* empty = std::get_if<EmptyArray>(&found)) return empty->dims;
  return any(position).dims;
}

void Operator::require_type(std::size_t position, Type type) const {
  if (stated(position).type == type) return;
  throw Unsupported(fmt::format("input {} is of type {}, rather than {}", position,
                                name_of(stated(position).type), name_of(type)));
}

void Operator::require_rank(const Value& value, std::int64_t rank) const {
  build.require(value.rank() == rank, "an input of shape ({}) needs {} dimensions",
                fmt::join(value.dims, ", "), rank);
}

Value Operator::input(std::size_t position) {
  const Value value = argument(position);
  return result().is_real() ? dequantised(build, value) : value;
}

Value Operator::argument(std::size_t position) {
  require_type(position, result().type);
  if (is_quantised()) {
    format(position);
    result_format();
  }
  return any(position);
}

Value Operator::raw(std::size_t position, std::size_t result_position) {
  require_type(position, result(result_position).type);
  Value value = relabelled(build, any(position), format_if_any(position),
                           result_format_if_any(result_position));
  value.host_type = result(result_position).host_type();
  return value;
}

Value Operator::reals(std::size_t position) {
  const std::int64_t index = input_index(position);
  return tensors_.is_defined(index) ? any(position) : tensors_.reals(index);
}

Dims Operator::elements(std::size_t position) const {
  return tensors_.integers(input_index(position));
}

Dims Operator::integers(std::size_t position) const {
  build.require(stated(position).is_plain(), "input {} needs integers, and is of type {}", position,
                name_of(stated(position).type));
  Dims values = elements(position);
  for (std::int64_t& each : values) each = std::clamp<std::int64_t>(each, INT32_MIN, INT32_MAX);
  return values;
}

std::int64_t Operator::integer(std::size_t position) const {
  const Dims values = integers(position);
  build.require(values.size() == 1, "input {} needs one value, and has {}", position,
                values.size());
  return values[0];
}

Range Operator::activation_range() {
  const auto function = static_cast<Activation>(options.integer("fused_activation_function"));
  switch (function) {
    case Activation::NONE: return {};
    case Activation::RELU: return Range::relu();
    case Activation::RELU_N1_TO_1: return {-1, 1};
    case Activation::RELU6: return {0, 6};
    default: throw Unsupported("its fused_activation_function is no ReLU");
  }
}

Value Operator::activated(const Value& x) { return build.clamp(x, activation_range()); }

Value dequantised(Builder& build, const Value& value) {
  const std::optional<Format> format = build.tensor(value).format;
  return format && format->has_scale() ? build.quantised(value, Format::f32()) : value;
}

Value relabelled(Builder& build, const Value& value, const std::optional<Format>& from,
                 const std::optional<Format>& to) {
  if (from == to) return value;
  build.require(from && to && from->type == to->type, "it moves elements to another type");
  if (from->is_sa8()) return build.table("relabel", value, every_element(), *to);
  if (from->zero_point != to->zero_point)
    throw Unsupported("it moves 16-bit elements to another zero point");
  return rectified(build, value, Rectifier{1, 1, {}}, *to);
}

}  // namespace rvdla::compiler::lite
