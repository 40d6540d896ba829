#include "compiler/importers/onnx.hpp"

#include <fmt/format.h>

#include "compiler/importers/onnx_node.hpp"

namespace rvdla::compiler {
namespace {

bool is_standard(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

class Importer {
 public:
  Importer(const onnx::ModelProto& model, const std::string& path)
      : graph_(model.graph()), path_(path), builder_(path) {
    for (const onnx::OperatorSetIdProto& set : model.opset_import()) {
      if (is_standard(set.domain())) opset_ = set.version();
    }
    builder_.require(opset_ > 0, "the ONNX model names no operator set; is it truncated?");
    builder_.require(graph_.node_size() <= static_cast<int>(kMaxNodes),
                     "it has {} nodes, and the limit is {}", graph_.node_size(), kMaxNodes);
    add_arithmetic_operators(operators_);
    add_array_operators(operators_);
    for (const onnx::NodeProto& node : graph_.node())
      used_.insert(node.input().begin(), node.input().end());
    for (const onnx::ValueInfoProto& output : graph_.output()) used_.insert(output.name());
    used_.erase("");
  }

  Graph import() {
    std::optional<Value> input;
    try {
      for (const onnx::TensorProto& tensor : graph_.initializer())
        operands_[tensor.name()] = read_literal(tensor, builder_);
      input = add_input();
      builder_.require(graph_.output_size() == 1,
                       "it has {} outputs, and rvdla runs models with one", graph_.output_size());
    } catch (const InputError&) {
      // Operators that are missing matter more than the model's ports.
      for (int index = 0; index < graph_.node_size(); ++index) refuse_if_unknown(index);
      refusals_.throw_if_any(path_);
      throw;
    }
    for (int index = 0; index < graph_.node_size(); ++index) add_node(index);
    refusals_.throw_if_any(path_);

    const auto output = operands_.find(graph_.output(0).name());
    builder_.begin("the output", graph_.node_size(), graph_.output(0).name());
    builder_.require(output != operands_.end(), "no node makes it");
    builder_.require(std::holds_alternative<Value>(output->second),
                     "it does not depend on the input's values");
    try {
      return with_input_format(builder_.finish(*input, std::get<Value>(output->second)));
    } catch (const Unsupported& cause) {
      throw InputError("{}: its output is not supported: {}", path_, cause.what());
    }
  }

 private:
  // An integer input has the format with which it is first dequantised. If it never is, it stands
  // for itself.
  static Graph with_input_format(Graph graph) {
    if (graph.input.host_type == RVDLA_HOST_TYPE_FLOAT32) return graph;
    TensorId reached = graph.input.tensor;
    for (const Node& node : graph.nodes) {
      if (!graph.tensors[reached].format && node.inputs[0] == reached) reached = node.output;
    }
    graph.tensors[graph.input.tensor].format = graph.tensors[reached].format.value_or(
        Format::sa8(1, graph.input.host_type == RVDLA_HOST_TYPE_UINT8 ? INT8_MIN : 0));
    return graph;
  }

  Value add_input() {
    std::vector<const onnx::ValueInfoProto*> inputs;
    std::vector<std::string> names;
    for (const onnx::ValueInfoProto& each : graph_.input()) {
      if (operands_.count(each.name()) != 0) continue;
      inputs.push_back(&each);
      names.push_back(printable(each.name()));
    }
    builder_.require(
        inputs.size() == 1,
        "it has {} inputs ({}), and rvdla runs models with one; the others must be initializers",
        inputs.size(), fmt::join(names, ", "));
    const onnx::TypeProto::Tensor& type = inputs[0]->type().tensor_type();
    builder_.require(type.has_shape(), "its input has no stated shape");
    Dims dims;
    for (const auto& dimension : type.shape().dim()) {
      builder_.require(dimension.dim_value() > 0 || dims.empty(),
                       "dimension {} of its input has no fixed size; only the first can be a batch",
                       dims.size());
      dims.push_back(std::max<std::int64_t>(dimension.dim_value(), 1));
    }
    const auto is_colours = [&dims](std::size_t axis) {
      return dims[axis] == 1 || dims[axis] == 3;
    };
    Value value = builder_.input(dims, dims.size() == 4 && (is_colours(1) || !is_colours(3)));
    switch (type.elem_type()) {
      case onnx::TensorProto::FLOAT:
      case onnx::TensorProto::DOUBLE: break;
      case onnx::TensorProto::INT8: value.host_type = RVDLA_HOST_TYPE_INT8; break;
      case onnx::TensorProto::UINT8: value.host_type = RVDLA_HOST_TYPE_UINT8; break;
      default: builder_.require(false, "its input is not of type float, double, int8 or uint8");
    }
    operands_[inputs[0]->name()] = value;
    return value;
  }

  static std::string kind_of(const onnx::NodeProto& node) {
    return is_standard(node.domain()) ? node.op_type() : node.domain() + "." + node.op_type();
  }

  bool refuse_if_unknown(int index) {
    const onnx::NodeProto& node = graph_.node(index);
    const bool unknown = operators_.count(kind_of(node)) == 0;
    if (unknown) refusals_.add(kind_of(node), index, node.name());
    return unknown;
  }

  void add_node(int index) {
    const onnx::NodeProto& node = graph_.node(index);
    const auto is_lost = [this](const std::string& name) { return lost_.count(name) != 0; };
    builder_.begin(kind_of(node), index, node.name());
    // What follows a refused node has no shape, so only its name can be checked.
    if (!refuse_if_unknown(index) &&
        std::none_of(node.input().begin(), node.input().end(), is_lost)) {
      try {
        builder_.require(node.output_size() > 0, "it has no output");
        for (int i = 1; i < node.output_size(); ++i) {
          if (used_.count(node.output(i)) != 0)
            throw Unsupported("more than its first output is used");
        }
        Operand result = operators_.at(kind_of(node))({node, opset_, operands_, builder_});
        if (const auto* literal = std::get_if<Literal>(&result)) made_ += literal->values.size();
        builder_.require(made_ <= kMaxWeights,
                         "the constants are too large; the limit is {} values", kMaxWeights);
        builder_.require(operands_.emplace(node.output(0), std::move(result)).second,
                         "\"{}\" is written twice", printable(node.output(0)));
        return;
      } catch (const Unsupported& cause) {
        refusals_.add(kind_of(node), index, node.name(), cause.what());
      }
    }
    lost_.insert(node.output().begin(), node.output().end());
    lost_.erase("");
  }

  const onnx::GraphProto& graph_;
  const std::string& path_;
  Builder builder_;
  std::int64_t opset_ = 0;
  OnnxOperators operators_;
  std::map<std::string, Operand> operands_;
  std::set<std::string> used_;
  std::set<std::string> lost_;
  Refusals refusals_;
  std::uint64_t made_ = 0;  // Values of the literals that nodes have made.
};

}  // namespace

bool looks_like_onnx(std::string_view bytes) {
  return bytes.size() >= 2 && bytes[0] == '\x08' && bytes[1] > 0 && bytes[1] < ' ';
}

Graph import_onnx(const std::string& bytes, const std::string& path,
                  const ImportOptions& /*options*/) {
  onnx::ModelProto model;
  if (!model.ParseFromString(bytes) || !model.has_graph())
    throw InputError("{}: the ONNX model is truncated or damaged", path);
  return Importer(model, path).import();
}

}  // namespace rvdla::compiler
