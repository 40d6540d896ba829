#pragma once

// One node of an ONNX model, as its operator's translation sees it, and the table of translations.

#include <functional>
#include <map>

#include "compiler/importers/builder.hpp"

namespace onnx {
class AttributeProto;
class GraphProto;
class NodeProto;
class TensorProto;
}  // namespace onnx

namespace rvdla::compiler {

// ONNX's numbers for its element types. Debian's schema is older than some of them.
namespace onnx_type {
enum : std::int32_t {
  kFloat = 1,
  kUint8 = 2,
  kInt8 = 3,
  kUint16 = 4,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kBool = 9,
  kFloat16 = 10,
  kDouble = 11,
  kUint32 = 12,
  kUint64 = 13,
  kBfloat16 = 16,
  kUint4 = 21,
  kInt4 = 22,
  kUint2 = 25,
  kInt2 = 26,
};
}  // namespace onnx_type

// An array whose elements are known when compiling, in row-major order. It may be empty.
struct Literal {
  Dims dims;
  std::int32_t type = onnx_type::kFloat;
  std::vector<double> values;

  Dims integers() const;
};

// A literal stays one until an operator needs it in the graph.
using Operand = std::variant<Literal, Value>;

// A node's outputs, in their order.
struct Operands : std::vector<Operand> {
  Operands() = default;
  Operands(std::initializer_list<Operand> all) : vector(all) {}
  Operands(Operand only) { push_back(std::move(only)); }
  Operands(Value only) : Operands(Operand(std::move(only))) {}
  Operands(Literal only) : Operands(Operand(std::move(only))) {}
};

// It notes each attribute and input that is read. Whatever a translation leaves unread, and does
// not declare harmless with ignore(), refuses the node.
class OnnxNode {
 public:
  using GraphRunner = std::function<Operands(const onnx::GraphProto&, const Operands& inputs)>;

  OnnxNode(const onnx::NodeProto& proto, std::int64_t opset,
           const std::map<std::string, Operand>& operands, Builder& builder,
           GraphRunner run_graph = {});

  std::size_t input_count() const;
  std::size_t output_count() const;
  bool has(std::size_t position) const;
  const Operand& operand(std::size_t position) const;
  bool is_literal(std::size_t position) const {
    return std::holds_alternative<Literal>(operand(position));
  }
  const Dims& dims(std::size_t position) const;
  Value value(std::size_t position) const;
  std::optional<Value> optional_value(std::size_t position) const;
  // Unsupported for integers.
  Value reals(std::size_t position) const;
  // A literal, or numbers that the builder has worked out from constants.
  bool is_known(std::size_t position) const;
  // These are Unsupported for an input that is not known.
  const Literal& literal(std::size_t position) const;
  double scalar(std::size_t position) const;

  const onnx::AttributeProto* attribute(std::string_view name) const;
  std::int64_t integer(std::string_view name, std::int64_t fallback) const;
  std::int64_t required_integer(std::string_view name) const;
  bool flag(std::string_view name, bool fallback = false) const {
    return integer(name, fallback) != 0;
  }
  float real(std::string_view name, float fallback) const;
  std::string text(std::string_view name, const std::string& fallback) const;
  // One of `words`, and by default the first. Any other is Unsupported.
  std::string choice(std::string_view name, const std::vector<std::string>& words) const;
  std::optional<Dims> integers(std::string_view name) const;
  // Later operator sets take as an input what earlier ones had as an attribute.
  std::optional<Dims> integers(std::string_view name, std::size_t position) const;
  Dims required_integers(std::string_view name, std::size_t position) const;
  std::optional<std::vector<float>> floats(std::string_view name) const;
  std::optional<std::vector<std::string>> texts(std::string_view name) const;
  std::optional<Literal> tensor(std::string_view name) const;
  // Imports the graph that an attribute holds, and gives its outputs.
  Operands run(std::string_view name, const Operands& inputs = {}) const;

  // For what has no bearing on the results.
  void ignore(std::string_view name) const { attribute(name); }
  void ignore_input(std::size_t position) const { read_inputs_.insert(position); }
  // Throws Unsupported, with the names.
  void refuse_what_is_unread() const;

  const std::int64_t opset;
  Builder& build;

 private:
  const onnx::AttributeProto* attribute(std::string_view name, int type) const;

  const onnx::NodeProto& proto_;
  const std::map<std::string, Operand>& operands_;
  GraphRunner run_graph_;
  mutable std::set<const onnx::AttributeProto*> read_attributes_;
  mutable std::set<std::size_t> read_inputs_;
  mutable std::map<std::size_t, Literal> worked_out_;
};

// Of a tensor that holds its own data.
Literal read_literal(const onnx::TensorProto& proto, const Builder& builder);

// The value of inputs `first`, `first + 1` and `first + 2`: integers, their scales and zero points.
Value dequantised(const OnnxNode& node, std::size_t first, std::int64_t axis);
// Rounds a value by the scale and zero point of inputs `first` and `first + 1`.
Value quantised(const OnnxNode& node, const Value& value, std::size_t first);

// Operators by name, with the domain in front unless it is ONNX's own.
struct OnnxFamily {
  std::string name;
  std::map<std::string, std::function<Operands(const OnnxNode&)>> operators;
};

// Every operator that is supported. docs/onnx.md lists them so.
const std::vector<OnnxFamily>& onnx_families();

}  // namespace rvdla::compiler
