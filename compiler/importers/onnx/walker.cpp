#include "compiler/importers/onnx/walker.hpp"

#include <fmt/format.h>

#include "compiler/importers/onnx/families.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

constexpr int kMaxDepth = 32;
constexpr std::size_t kMaxVisited = 10 * kMaxNodes;

// The node that caused it has been refused already.
struct InnerRefusal : std::exception {};

// A later version may give an operator that we know another meaning.
void require_known_set(const std::string& domain, const OperatorSets& sets) {
  static const OperatorSets kNewest{{"", 27}, {"com.microsoft", 1}};
  if (kNewest.count(domain) == 0) throw Unsupported("its domain is unknown");
  if (sets.count(domain) == 0) return;
  if (sets.at(domain) >= 1 && sets.at(domain) <= kNewest.at(domain)) return;
  throw Unsupported(fmt::format("operator set {} of {} is unknown; the newest known is {}",
                                sets.at(domain), domain.empty() ? "ai.onnx" : domain,
                                kNewest.at(domain)));
}

}  // namespace

Walker::Walker(const onnx::ModelProto& model, const std::string& path, Builder& builder)
    : model_(model), path_(path), builder_(builder), functions_(model), external_(path, builder) {
  main_.sets = with_sets({}, model.opset_import());
  builder.require(main_.sets[""] > 0, "the ONNX model names no operator set; is it truncated?");
  builder.require(model.graph().node_size() <= static_cast<int>(kMaxNodes),
                  "it has {} nodes, and the limit is {}", model.graph().node_size(), kMaxNodes);
  try {
    require_known_set("", main_.sets);
  } catch (const Unsupported& cause) {
    throw InputError("{}: {}", path, cause.what());
  }
  for (const onnx::ValueInfoProto& output : model.graph().output())
    main_.used.insert(output.name());
  note_uses(model.graph().node(), main_.used);
}

void Walker::add_initializers(const onnx::GraphProto& graph, Scope& scope) {
  builder_.require(graph.sparse_initializer().empty(), "sparse initializers are not supported");
  for (const onnx::TensorProto& stated : graph.initializer()) {
    onnx::TensorProto tensor = stated;
    external_.load(tensor);
    try {
      scope.operands.erase(tensor.name());
      define(tensor.name(), read_literal(tensor, builder_), scope);
    } catch (const Unsupported& cause) {
      throw InputError("{}: tensor \"{}\" is not supported: {}", builder_.place(),
                       printable(tensor.name()), cause.what());
    }
  }
}

void Walker::define(const std::string& name, Operand operand, Scope& scope) {
  if (const auto* literal = std::get_if<Literal>(&operand))
    literal_values_ += literal->values.size();
  builder_.require(literal_values_ <= kMaxWeights,
                   "the constants are too large; the limit is {} values", kMaxWeights);
  builder_.require(scope.operands.count(name) == 0, "\"{}\" is written twice", printable(name));
  scope.operands.emplace(name, std::move(operand));
}

const Operand* Walker::find(const std::string& name) const {
  const auto found = main_.operands.find(name);
  return found == main_.operands.end() ? nullptr : &found->second;
}

void Walker::add_nodes() {
  try {
    for (const int index : running_order(model_.graph().node())) {
      index_ = index;
      add_node(model_.graph().node(index), main_);
    }
  } catch (const InputError&) {
    // The fault may be only that of a stand-in for what a refused node makes.
    if (!refused_.empty()) refuse_unknown_operators();
    throw;
  }
  refusals_.throw_if_any(path_);
}

void Walker::refuse_unknown_operators() {
  for (index_ = 0; index_ < model_.graph().node_size(); ++index_)
    refuse_unknown(model_.graph().node(index_));
  refusals_.throw_if_any(path_);
}

void Walker::refuse(const onnx::NodeProto& node, const std::string& detail) {
  if (refused_.count(&node) == 0) refusals_.add(kind_of(node), index_, node.name(), detail);
  refused_.insert(&node);
}

void Walker::refuse_unknown(const onnx::NodeProto& node) {
  std::vector<const onnx::NodeProto*> waiting{&node};
  while (!waiting.empty()) {
    const onnx::NodeProto& next = *waiting.back();
    waiting.pop_back();
    const auto search = [&waiting](const Nodes& nodes) {
      for (int i = nodes.size(); i-- > 0;) waiting.push_back(&nodes[i]);
    };
    const onnx::FunctionProto* function = functions_.called_by(next);
    if (function == nullptr && find_operator(kind_of(next)) == nullptr) refuse(next);
    if (function != nullptr && searched_.count(function) == 0) search(function->node());
    searched_.insert(function);
    for (const onnx::AttributeProto& attribute : next.attribute()) search(attribute.g().node());
  }
}

// If the model states the shape, the nodes that follow can still be checked in full.
void Walker::lose(const std::string& name, Scope& scope) {
  if (name.empty() || scope.operands.count(name) != 0) return;
  for (const onnx::ValueInfoProto& stated : model_.graph().value_info()) {
    const onnx::TypeProto::Tensor& type = stated.type().tensor_type();
    if (depth_ != 0 || stated.name() != name || type.elem_type() != kFloat || !type.has_shape())
      continue;
    Dims dims;
    dims.reserve(type.shape().dim_size());
    for (const auto& dimension : type.shape().dim()) dims.push_back(dimension.dim_value());
    if (std::count(dims.begin(), dims.end(), 0) != 0) break;
    define(name, builder_.stand_in(dims), scope);
    return;
  }
  scope.lost.insert(name);
}

onnx::NodeProto Walker::bound(const onnx::NodeProto& stated, const Scope& scope) {
  onnx::NodeProto node = stated;
  if (scope.arguments) bind_arguments(*scope.arguments, node);
  for (std::string& input : *node.mutable_input()) {
    if (scope.absent.count(input) != 0) input.clear();
  }
  for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
    builder_.require(attribute.ref_attr_name().empty(),
                     "its attribute {} refers to a function's, and it is in none",
                     printable(attribute.name()));
    if (attribute.has_t()) external_.load(*attribute.mutable_t());
  }
  return node;
}

void Walker::add_node(const onnx::NodeProto& stated, Scope& scope) {
  builder_.begin(kind_of(stated), index_, stated.name());
  ++visited_;
  builder_.require(visited_ <= kMaxVisited,
                   "with its functions and loops the model has more than {} nodes", kMaxVisited);
  const auto is_lost = [&scope](const std::string& name) { return scope.lost.count(name) != 0; };
  const bool is_known =
      functions_.called_by(stated) != nullptr || find_operator(kind_of(stated)) != nullptr;
  try {
    if (!is_known || std::any_of(stated.input().begin(), stated.input().end(), is_lost)) {
      refuse_unknown(stated);
      throw InnerRefusal();
    }
    builder_.require(stated.output_size() > 0, "it has no output");
    Operands results = translate(bound(stated, scope), scope);
    for (std::size_t i = 0; i < static_cast<std::size_t>(stated.output_size()); ++i) {
      const std::string& name = stated.output(static_cast<int>(i));
      if (i < results.size() && !name.empty()) define(name, std::move(results[i]), scope);
      if (i >= results.size() && scope.used.count(name) != 0)
        throw Unsupported(fmt::format("its output {} \"{}\" is used", i, printable(name)));
    }
  } catch (const Unsupported& cause) {
    refuse(stated, cause.what());
    for (const std::string& name : stated.output()) lose(name, scope);
  } catch (const InnerRefusal&) {
    for (const std::string& name : stated.output()) lose(name, scope);
  }
}

Operands Walker::translate(const onnx::NodeProto& node, Scope& scope) {
  Operands results;
  if (const onnx::FunctionProto* function = functions_.called_by(node)) {
    results = call(node, *function, scope);
    builder_.begin(kind_of(node), index_, node.name());
    return results;
  }
  require_known_set("", scope.sets);
  require_known_set(domain_of(node.domain()), scope.sets);
  const OnnxNode view(node, scope.sets.at(""), scope.operands, builder_,
                      [&](const onnx::GraphProto& graph, const Operands& inputs) {
                        Operands outputs = run_graph(graph, inputs, scope);
                        builder_.begin(kind_of(node), index_, node.name());
                        return outputs;
                      });
  results = (*find_operator(kind_of(node)))(view);
  view.refuse_what_is_unread();
  return results;
}

// The result is empty if one of the outputs is lost.
Operands Walker::run_nodes(const Nodes& nodes, const std::vector<std::string>& outputs,
                           Scope& scope) {
  builder_.require(depth_ < kMaxDepth, "graphs and functions are nested more than {} deep",
                   kMaxDepth);
  builder_.require(!outputs.empty(), "its graph or function has no output");
  ++depth_;
  for (const int index : running_order(nodes)) add_node(nodes[index], scope);
  --depth_;
  Operands results;
  results.reserve(outputs.size());
  for (const std::string& name : outputs) {
    if (scope.lost.count(name) != 0) return {};
    builder_.require(scope.operands.count(name) != 0,
                     "nothing in its graph or function makes \"{}\"", printable(name));
    results.push_back(scope.operands.at(name));
  }
  return results;
}

Operands Walker::run_graph(const onnx::GraphProto& graph, const Operands& inputs, Scope& scope) {
  builder_.require(static_cast<std::size_t>(graph.input_size()) == inputs.size(),
                   "its graph has {} inputs, and needs {}", graph.input_size(), inputs.size());
  std::set<std::string> own;
  for (const onnx::ValueInfoProto& input : graph.input()) own.insert(input.name());
  for (const onnx::TensorProto& tensor : graph.initializer()) own.insert(tensor.name());
  for (const onnx::NodeProto& node : graph.node())
    own.insert(node.output().begin(), node.output().end());
  std::map<std::string, Operand> hidden;
  for (const std::string& name : own) hidden.insert(scope.operands.extract(name));

  add_initializers(graph, scope);
  for (int i = 0; i < graph.input_size(); ++i) define(graph.input(i).name(), inputs[i], scope);
  std::vector<std::string> outputs;
  outputs.reserve(graph.output_size());
  for (const onnx::ValueInfoProto& output : graph.output()) outputs.push_back(output.name());
  Operands results = run_nodes(graph.node(), outputs, scope);

  for (const std::string& name : own) {
    scope.operands.erase(name);
    scope.lost.erase(name);
  }
  scope.operands.merge(hidden);
  if (results.empty()) throw InnerRefusal();
  return results;
}

Operands Walker::call(const onnx::NodeProto& node, const onnx::FunctionProto& function,
                      const Scope& caller) {
  builder_.require(node.input_size() <= function.input_size(),
                   "it has {} inputs, and its function takes {}", node.input_size(),
                   function.input_size());
  Scope scope;
  scope.sets = with_sets(caller.sets, function.opset_import());
  scope.arguments = arguments_of(node, function);
  scope.used.insert(function.output().begin(), function.output().end());
  note_uses(function.node(), scope.used);
  const OnnxNode given(node, caller.sets.at(""), caller.operands, builder_);
  for (int i = 0; i < function.input_size(); ++i) {
    if (given.has(i)) {
      define(function.input(i), given.operand(i), scope);
    } else {
      scope.absent.insert(function.input(i));
    }
  }
  Operands results =
      run_nodes(function.node(), {function.output().begin(), function.output().end()}, scope);
  if (results.empty()) throw InnerRefusal();
  return results;
}

}  // namespace rvdla::compiler::from_onnx
