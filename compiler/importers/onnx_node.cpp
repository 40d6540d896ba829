#include "compiler/importers/onnx_node.hpp"

#include <fmt/format.h>

#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

template <typename T, typename Field>
std::vector<double> values_from(const onnx::TensorProto& proto, const Field& field) {
  if (!proto.has_raw_data()) return {field.begin(), field.end()};
  const std::vector<T> raw = values_of<T>(proto.raw_data());
  return {raw.begin(), raw.end()};
}

}  // namespace

Dims Literal::integers() const {
  constexpr double kLargest = 0x1p62;
  Dims result;
  for (const double value : values)
    result.push_back(
        std::isnan(value) ? 0 : static_cast<std::int64_t>(std::clamp(value, -kLargest, kLargest)));
  return result;
}

Literal read_literal(const onnx::TensorProto& proto, const Builder& builder) {
  using Proto = onnx::TensorProto;
  const std::string name = printable(proto.name());
  builder.require(proto.data_location() != Proto::EXTERNAL,
                  "tensor \"{}\" is in another file; save the model as one", name);
  Literal literal{{proto.dims().begin(), proto.dims().end()}, proto.data_type(), {}};
  switch (literal.type) {
    case Proto::FLOAT: literal.values = values_from<float>(proto, proto.float_data()); break;
    case Proto::DOUBLE: literal.values = values_from<double>(proto, proto.double_data()); break;
    case Proto::BOOL:
    case Proto::UINT8: literal.values = values_from<std::uint8_t>(proto, proto.int32_data()); break;
    case Proto::INT8: literal.values = values_from<std::int8_t>(proto, proto.int32_data()); break;
    case Proto::INT32: literal.values = values_from<std::int32_t>(proto, proto.int32_data()); break;
    case Proto::INT64: literal.values = values_from<std::int64_t>(proto, proto.int64_data()); break;
    default:
      throw InputError("{}: tensor \"{}\" is of type {}, which is not supported", builder.place(),
                       name,
                       Proto::DataType_IsValid(literal.type) ? Proto::DataType_Name(literal.type)
                                                             : std::to_string(literal.type));
  }
  const bool empty = literal.dims == Dims{0};
  builder.require(literal.values.size() == (empty ? 0 : builder.count(literal.dims)),
                  "tensor \"{}\" has {} values, but its shape is ({})", name, literal.values.size(),
                  fmt::join(literal.dims, ", "));
  return literal;
}

const Operand& OnnxNode::operand(std::size_t position) const {
  build.require(has(position), "input {} is missing", position);
  const std::string& name = proto_.input(static_cast<int>(position));
  const auto found = operands_.find(name);
  build.require(found != operands_.end(), "nothing before it makes its input \"{}\"",
                printable(name));
  return found->second;
}

const Dims& OnnxNode::dims(std::size_t position) const {
  return std::visit([](const auto& array) -> const Dims& { return array.dims; }, operand(position));
}

Value OnnxNode::value(std::size_t position) const {
  if (!is_literal(position)) return std::get<Value>(operand(position));
  const Literal& known = literal(position);
  return build.constant(known.dims, {known.values.begin(), known.values.end()});
}

std::optional<Value> OnnxNode::optional_value(std::size_t position) const {
  return has(position) ? std::optional(value(position)) : std::nullopt;
}

const Literal& OnnxNode::literal(std::size_t position) const {
  if (!is_literal(position)) throw Unsupported(fmt::format("input {} is no constant", position));
  return std::get<Literal>(operand(position));
}

double OnnxNode::scalar(std::size_t position) const {
  if (literal(position).values.size() != 1)
    throw Unsupported(fmt::format("input {} is no single value", position));
  return literal(position).values[0];
}

const onnx::AttributeProto* OnnxNode::attribute(std::string_view name) const {
  for (const onnx::AttributeProto& each : proto_.attribute()) {
    if (each.name() == name) return &each;
  }
  return nullptr;
}

std::int64_t OnnxNode::integer(std::string_view name, std::int64_t fallback) const {
  return attribute(name) != nullptr ? attribute(name)->i() : fallback;
}

float OnnxNode::real(std::string_view name, float fallback) const {
  return attribute(name) != nullptr ? attribute(name)->f() : fallback;
}

std::string OnnxNode::text(std::string_view name, const std::string& fallback) const {
  return attribute(name) != nullptr ? attribute(name)->s() : fallback;
}

std::optional<Dims> OnnxNode::integers(std::string_view name) const {
  if (attribute(name) == nullptr) return std::nullopt;
  return Dims(attribute(name)->ints().begin(), attribute(name)->ints().end());
}

std::optional<Dims> OnnxNode::integers(std::string_view name, std::size_t position) const {
  return has(position) ? literal(position).integers() : integers(name);
}

}  // namespace rvdla::compiler
