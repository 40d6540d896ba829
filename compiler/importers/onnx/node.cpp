#include <fmt/format.h>
#include <onnx/onnx_pb.h>

#include "compiler/importers/onnx/operands.hpp"
#include "support/bytes.hpp"

namespace rvdla::compiler {

using Attribute = onnx::AttributeProto;

OnnxNode::OnnxNode(const onnx::NodeProto& proto, std::int64_t opset,
                   const std::map<std::string, Operand>& operands, Builder& builder,
                   GraphRunner run_graph)
    : opset(opset),
      build(builder),
      proto_(proto),
      operands_(operands),
      run_graph_(std::move(run_graph)) {}

std::size_t OnnxNode::input_count() const { return proto_.input_size(); }
std::size_t OnnxNode::output_count() const { return proto_.output_size(); }

bool OnnxNode::has(std::size_t position) const {
  return position < input_count() && !proto_.input(static_cast<int>(position)).empty();
}

const Operand& OnnxNode::operand(std::size_t position) const {
  build.require(has(position), "input {} is missing", position);
  const std::string& name = proto_.input(static_cast<int>(position));
  const auto found = operands_.find(name);
  build.require(found != operands_.end(), "nothing before it makes its input \"{}\"",
                printable(name));
  read_inputs_.insert(position);
  return found->second;
}

const Dims& OnnxNode::dims(std::size_t position) const {
  return from_onnx::dims_of(operand(position));
}

Value OnnxNode::value(std::size_t position) const {
  return from_onnx::value_of(build, operand(position));
}

std::optional<Value> OnnxNode::optional_value(std::size_t position) const {
  return has(position) ? std::optional(value(position)) : std::nullopt;
}

Value OnnxNode::reals(std::size_t position) const {
  if (!from_onnx::type_of(operand(position)).is_real())
    throw Unsupported("it computes on plain integers");
  return value(position);
}

bool OnnxNode::is_known(std::size_t position) const {
  const auto* computed = std::get_if<Value>(&operand(position));
  if (computed == nullptr) return true;
  const Tensor& held = build.tensor(*computed);
  const from_onnx::ElementType& type = from_onnx::type_of(*computed);
  return held.is_constant() && (type.is_real() || held.format == from_onnx::plain_format(type));
}

const Literal& OnnxNode::literal(std::size_t position) const {
  if (is_literal(position)) return std::get<Literal>(operand(position));
  if (!is_known(position)) throw Unsupported(fmt::format("input {} is no constant", position));
  if (worked_out_.count(position) == 0) {
    const Value flat = build.reshape(value(position), {from_onnx::size_of(build, dims(position))});
    const std::vector<float>& real = build.tensor(flat).real;
    worked_out_[position] = {
        dims(position), from_onnx::type_of(flat).number, {real.begin(), real.end()}};
  }
  return worked_out_.at(position);
}

double OnnxNode::scalar(std::size_t position) const {
  if (literal(position).values.size() != 1)
    throw Unsupported(fmt::format("input {} is no single value", position));
  return literal(position).values[0];
}

const Attribute* OnnxNode::attribute(std::string_view name) const {
  for (const Attribute& each : proto_.attribute()) {
    if (each.name() != name) continue;
    read_attributes_.insert(&each);
    return &each;
  }
  return nullptr;
}

// The first models did not state an attribute's type.
const Attribute* OnnxNode::attribute(std::string_view name, int type) const {
  const Attribute* found = attribute(name);
  if (found == nullptr || !found->has_type()) return found;
  build.require(found->type() == type, "its attribute {} is of type {}, and must be {}", name,
                Attribute::AttributeType_Name(found->type()),
                Attribute::AttributeType_Name(static_cast<Attribute::AttributeType>(type)));
  return found;
}

std::int64_t OnnxNode::integer(std::string_view name, std::int64_t fallback) const {
  const Attribute* found = attribute(name, Attribute::INT);
  return found != nullptr ? found->i() : fallback;
}

std::int64_t OnnxNode::required_integer(std::string_view name) const {
  build.require(attribute(name) != nullptr, "it has no {}", name);
  return integer(name, 0);
}

float OnnxNode::real(std::string_view name, float fallback) const {
  const Attribute* found = attribute(name, Attribute::FLOAT);
  if (found == nullptr) return fallback;
  build.require(!std::isnan(found->f()), "its {} is not a number", name);
  return found->f();
}

std::string OnnxNode::text(std::string_view name, const std::string& fallback) const {
  const Attribute* found = attribute(name, Attribute::STRING);
  return found != nullptr ? found->s() : fallback;
}

std::string OnnxNode::choice(std::string_view name, const std::vector<std::string>& words) const {
  std::string word = text(name, words[0]);
  if (std::find(words.begin(), words.end(), word) == words.end())
    throw Unsupported(fmt::format("its {} is {}", name, printable(word)));
  return word;
}

std::optional<Dims> OnnxNode::integers(std::string_view name) const {
  const Attribute* found = attribute(name, Attribute::INTS);
  if (found == nullptr) return std::nullopt;
  return Dims(found->ints().begin(), found->ints().end());
}

std::optional<Dims> OnnxNode::integers(std::string_view name, std::size_t position) const {
  return has(position) ? literal(position).integers() : integers(name);
}

Dims OnnxNode::required_integers(std::string_view name, std::size_t position) const {
  const std::optional<Dims> values = integers(name, position);
  build.require(values.has_value(), "it has no {}", name);
  return values.value_or(Dims());
}

std::optional<std::vector<float>> OnnxNode::floats(std::string_view name) const {
  const Attribute* found = attribute(name, Attribute::FLOATS);
  if (found == nullptr) return std::nullopt;
  return std::vector<float>(found->floats().begin(), found->floats().end());
}

std::optional<std::vector<std::string>> OnnxNode::texts(std::string_view name) const {
  const Attribute* found = attribute(name, Attribute::STRINGS);
  if (found == nullptr) return std::nullopt;
  return std::vector<std::string>(found->strings().begin(), found->strings().end());
}

std::optional<Literal> OnnxNode::tensor(std::string_view name) const {
  const Attribute* found = attribute(name, Attribute::TENSOR);
  if (found == nullptr) return std::nullopt;
  return read_literal(found->t(), build);
}

Operands OnnxNode::run(std::string_view name, const Operands& inputs) const {
  build.require(attribute(name) != nullptr, "it has no {}", name);
  return run_graph_(attribute(name, Attribute::GRAPH)->g(), inputs);
}

void OnnxNode::refuse_what_is_unread() const {
  std::vector<std::string> unread;
  for (const Attribute& each : proto_.attribute()) {
    // ONNX leaves names that start with two underscores to tools. In its first operator sets,
    // consumed_inputs only says which inputs may be overwritten.
    const bool is_note =
        starts_with(each.name(), "__") || (opset < 6 && each.name() == "consumed_inputs");
    if (!is_note && read_attributes_.count(&each) == 0)
      unread.push_back("attribute " + printable(each.name()));
  }
  for (std::size_t i = 0; i < input_count(); ++i) {
    if (has(i) && read_inputs_.count(i) == 0)
      unread.push_back(
          fmt::format("input {} \"{}\"", i, printable(proto_.input(static_cast<int>(i)))));
  }
  if (!unread.empty())
    throw Unsupported(fmt::format("rvdla does not read its {}", fmt::join(unread, " or ")));
}

}  // namespace rvdla::compiler
