#pragma once

// Takes a model's nodes through their translations, and into the graphs and functions that they
// hold.

#include "compiler/importers/onnx/external_data.hpp"
#include "compiler/importers/onnx/local_functions.hpp"
#include "compiler/importers/onnx/node_order.hpp"

namespace rvdla::compiler::from_onnx {

// The names that the main graph and those inside it can see, or one call of a function.
struct Scope {
  std::map<std::string, Operand> operands;
  OperatorSets sets;
  std::optional<Attributes> arguments;  // Of a function.
  std::set<std::string> absent;         // The function's inputs that the call leaves out.
  std::set<std::string> used;
  // What follows a refused node has no shape, so only its operators' names can be checked.
  std::set<std::string> lost;
};

class Walker {
 public:
  Walker(const onnx::ModelProto& model, const std::string& path, Builder& builder);

  // These work on the main graph, in this order. Its inputs are defined between the first two.
  void add_initializers() { add_initializers(model_.graph(), main_); }
  void define(const std::string& name, Operand operand) { define(name, std::move(operand), main_); }
  // Throws an UnsupportedModel that lists every node that was refused.
  void add_nodes();
  // Null if nothing has that name.
  const Operand* find(const std::string& name) const;

  // For a model that cannot be imported anyway. Throws if any operator is unknown.
  void refuse_unknown_operators();

 private:
  void add_initializers(const onnx::GraphProto& graph, Scope& scope);
  void define(const std::string& name, Operand operand, Scope& scope);
  void add_node(const onnx::NodeProto& stated, Scope& scope);
  onnx::NodeProto bound(const onnx::NodeProto& stated, const Scope& scope);
  Operands translate(const onnx::NodeProto& node, Scope& scope);
  Operands run_graph(const onnx::GraphProto& graph, const Operands& inputs, Scope& scope);
  Operands call(const onnx::NodeProto& node, const onnx::FunctionProto& function,
                const Scope& caller);
  Operands run_nodes(const Nodes& nodes, const std::vector<std::string>& outputs, Scope& scope);
  void refuse_unknown(const onnx::NodeProto& node);
  void refuse(const onnx::NodeProto& node, const std::string& detail = {});
  void lose(const std::string& name, Scope& scope);

  const onnx::ModelProto& model_;
  const std::string& path_;
  Builder& builder_;
  LocalFunctions functions_;
  ExternalData external_;
  Scope main_;
  Refusals refusals_;
  // A function's node is listed once, however often the function is called.
  std::set<const onnx::NodeProto*> refused_;
  std::set<const onnx::FunctionProto*> searched_;
  int index_ = 0;  // In the main graph. The nodes inside a node have its index.
  int depth_ = 0;
  std::size_t visited_ = 0;
  std::uint64_t literal_values_ = 0;
};

}  // namespace rvdla::compiler::from_onnx
