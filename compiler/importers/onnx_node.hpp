#pragma once

// One node of an ONNX model, as its operator's translation sees it.

#include <onnx/onnx_pb.h>

#include <functional>
#include <map>

#include "compiler/importers/builder.hpp"

namespace rvdla::compiler {

// An array whose elements are known when compiling, in row-major order.
struct Literal {
  Dims dims;
  std::int32_t type = onnx::TensorProto::FLOAT;
  std::vector<double> values;

  Dims integers() const;
};

// A literal stays one until an operator needs it in the graph.
using Operand = std::variant<Literal, Value>;

class OnnxNode {
 public:
  OnnxNode(const onnx::NodeProto& proto, std::int64_t opset,
           const std::map<std::string, Operand>& operands, Builder& builder)
      : opset(opset), build(builder), proto_(proto), operands_(operands) {}

  std::size_t input_count() const { return proto_.input_size(); }
  bool has(std::size_t position) const {
    return position < input_count() && !proto_.input(static_cast<int>(position)).empty();
  }
  const Operand& operand(std::size_t position) const;
  bool is_literal(std::size_t position) const {
    return std::holds_alternative<Literal>(operand(position));
  }
  const Dims& dims(std::size_t position) const;
  Value value(std::size_t position) const;
  std::optional<Value> optional_value(std::size_t position) const;
  // These are Unsupported for an input that is computed.
  const Literal& literal(std::size_t position) const;
  double scalar(std::size_t position) const;

  const onnx::AttributeProto* attribute(std::string_view name) const;
  std::int64_t integer(std::string_view name, std::int64_t fallback) const;
  float real(std::string_view name, float fallback) const;
  std::string text(std::string_view name, const std::string& fallback) const;
  std::optional<Dims> integers(std::string_view name) const;
  // Later operator sets take as an input what earlier ones had as an attribute.
  std::optional<Dims> integers(std::string_view name, std::size_t position) const;

  const std::int64_t opset;
  Builder& build;

 private:
  const onnx::NodeProto& proto_;
  const std::map<std::string, Operand>& operands_;
};

Literal read_literal(const onnx::TensorProto& proto, const Builder& builder);

using OnnxOperators = std::map<std::string, std::function<Operand(const OnnxNode&)>>;

// Those that compute, and those that only make, rearrange or quantise arrays.
void add_arithmetic_operators(OnnxOperators& operators);
void add_array_operators(OnnxOperators& operators);

// The value of inputs `first`, `first + 1` and `first + 2`: integers, their scales and zero points.
Value dequantised(const OnnxNode& node, std::size_t first, std::int64_t axis);
// Rounds a value by the scale and zero point of inputs `first` and `first + 1`.
Value quantised(const OnnxNode& node, const Value& value, std::size_t first);

}  // namespace rvdla::compiler
