// Variables, branches and loops.

#include <fmt/format.h>

#include "compiler/importers/tflite_interpreter.hpp"
#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

std::string variable_of(Operator& op) {
  const TfliteOperand handle = op.operand(0);
  op.build.require(std::holds_alternative<Resource>(handle), "input 0 is no variable's handle");
  return std::get<Resource>(handle).name;
}

Results operands_from(Operator& op, std::size_t first) {
  Results operands;
  for (std::size_t i = first; i < op.inputs(); ++i) operands.push_back(op.operand(i));
  return operands;
}

// TensorFlow Lite copies elements out of a subgraph as they are.
Results checked_results(Operator& op, Results results) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto* value = std::get_if<Value>(&results[i]);
    if (value != nullptr && op.result(i).is_quantised() &&
        op.build.tensor(*value).format != op.result_format_if_any(i))
      throw Unsupported(fmt::format("output {} has another scale than its subgraph's", i));
  }
  return results;
}

bool is_true(Operator& op, const Results& condition) {
  op.build.require(condition.size() == 1 && std::holds_alternative<Value>(condition[0]),
                   "its condition needs one output");
  const std::optional<std::vector<float>> known =
      known_values(op.build, std::get<Value>(condition[0]));
  if (!known) throw Unsupported("its condition is not known until the model runs");
  op.build.require(known->size() == 1, "its condition has {} values", known->size());
  return known->front() != 0;
}

}  // namespace

Variables::Held Variables::add_state(const std::string& name, const std::optional<Held>& initial,
                                     const Dims& dims, const std::optional<Format>& format) {
  if (!initial) return {builder_.add_state(name, dims, {0}, format), format};
  const Value start = relabelled(builder_, initial->value, initial->format, format);
  std::optional<std::vector<float>> known = known_values(builder_, start);
  if (!known) throw Unsupported("a variable's initial value is not constant");
  return {builder_.add_state(name, start.dims, std::move(*known), format), format};
}

Value Variables::read(const std::string& name, const Dims& dims,
                      const std::optional<Format>& format) {
  Variable& variable = variables_[name];
  if (!initialising_ && !variable.current) {
    variable.state = add_state(name, variable.initial, dims, format);
    variable.current = variable.state;
  }
  const std::optional<Held>& held = initialising_ ? variable.initial : variable.current;
  if (!held) throw Unsupported("a variable is read before it has its initial value");
  return relabelled(builder_, held->value, held->format, format);
}

void Variables::assign(const std::string& name, const Value& value,
                       const std::optional<Format>& format) {
  Variable& variable = variables_[name];
  if (!initialising_) {
    variable.current = {value, format};
    return;
  }
  if (variable.current) throw Unsupported("a variable gets its initial value after it is used");
  variable.initial = {value, format};
}

void Variables::finish() {
  for (const auto& [name, variable] : variables_) {
    if (!variable.state || !variable.current) continue;
    const Held& first = *variable.state;
    const Held& last = *variable.current;
    if (last.value.dims != first.value.dims) {
      throw Unsupported(fmt::format("variable \"{}\" changes its shape from ({}) to ({})",
                                    printable(name), fmt::join(first.value.dims, ", "),
                                    fmt::join(last.value.dims, ", ")));
    }
    builder_.set_next(first.value, relabelled(builder_, last.value, last.format, first.format));
  }
}

Results variable_handle(Operator& op) {
  const std::string_view container = op.options.bytes("container");
  const std::string_view name = op.options.bytes("shared_name");
  if (container.empty()) return {Resource{std::string(name)}};
  return {Resource{fmt::format("{}:{}", container, name)}};
}

Results read_variable(Operator& op) {
  const std::string name = variable_of(op);
  return {op.interpreter.variables().read(name, op.result().dims, op.result_format_if_any())};
}

Results assign_variable(Operator& op) {
  const std::string name = variable_of(op);
  op.interpreter.variables().assign(name, op.any(1), op.format_if_any(1));
  return {};
}

Results call_once(Operator& op) {
  op.interpreter.variables().set_initialising(true);
  Results results = op.interpreter.call(op.options.integer("init_subgraph_index"), {});
  op.interpreter.variables().set_initialising(false);
  return results;
}

Results branch(Operator& op) {
  const std::int64_t if_true = op.options.integer("then_subgraph_index");
  const std::int64_t if_false = op.options.integer("else_subgraph_index");
  const std::int64_t chosen = is_true(op, {op.any(0)}) ? if_true : if_false;
  return checked_results(op, op.interpreter.call(chosen, operands_from(op, 1)));
}

Results loop(Operator& op) {
  const std::int64_t condition = op.options.integer("cond_subgraph_index");
  const std::int64_t body = op.options.integer("body_subgraph_index");
  Results carried = operands_from(op, 0);
  while (is_true(op, op.interpreter.call(condition, carried))) {
    carried = op.interpreter.call(body, carried);
    // One turn has named all that is wrong with the body.
    op.build.require(!op.interpreter.has_refused(), "its body was refused");
  }
  return checked_results(op, std::move(carried));
}

}  // namespace rvdla::compiler::lite
