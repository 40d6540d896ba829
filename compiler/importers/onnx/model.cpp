// A whole model, and its inputs and outputs.

#include "compiler/importers/onnx.hpp"
#include "compiler/importers/onnx/families.hpp"
#include "compiler/importers/onnx/walker.hpp"

namespace rvdla::compiler {
namespace {

using namespace from_onnx;

class Importer {
 public:
  Importer(const onnx::ModelProto& model, const std::string& path, const ImportOptions& options)
      : graph_(model.graph()),
        path_(path),
        options_(options),
        builder_(path),
        walker_(model, path, builder_) {}

  Graph import() {
    try {
      walker_.add_initializers();
      add_inputs();
    } catch (const InputError&) {
      // Operators that are missing matter more than the model's ports.
      walker_.refuse_unknown_operators();
      throw;
    }
    walker_.add_nodes();
    try {
      for (const onnx::ValueInfoProto& output : graph_.output()) add_output(output.name());
      return builder_.finish(Ties::ToEven);
    } catch (const Unsupported& cause) {
      throw InputError("{}: its output is not supported: {}", path_, cause.what());
    }
  }

 private:
  void add_inputs() {
    std::vector<const onnx::ValueInfoProto*> inputs;
    for (const onnx::ValueInfoProto& each : graph_.input()) {
      if (walker_.find(each.name()) == nullptr) inputs.push_back(&each);
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      try {
        add_input({i, inputs.size(), inputs[i]->name(), {}}, inputs[i]->type());
      } catch (const Unsupported& cause) {
        throw InputError("{}: its input \"{}\" is not supported: {}", path_,
                         printable(inputs[i]->name()), cause.what());
      }
    }
  }

  void add_input(StatedInput input, const onnx::TypeProto& stated) {
    if (!stated.has_tensor_type()) throw Unsupported("it is no tensor");
    const ElementType& type = element_type(stated.tensor_type().elem_type());
    // NumPy has no bfloat16, so files hold its bits as integers, which we would take for values.
    const bool is_widened = element_type_of_host(type.host_type).number != type.number;
    if (is_widened && (!type.is_real() || type.number == kBfloat16))
      throw Unsupported("it has elements of type " + std::string(type.name));
    if (!stated.tensor_type().has_shape()) throw Unsupported("it has no stated shape");
    for (const auto& dimension : stated.tensor_type().shape().dim()) {
      if (dimension.has_dim_value() && dimension.dim_value() == 0 && !input.dims.empty())
        throw Unsupported("it is empty");
      input.dims.push_back(dimension.dim_value() > 0 ? dimension.dim_value() : kOpenSize);
    }
    const Dims dims = fixed_dims(input, options_, path_);
    const auto is_colours = [&dims](std::size_t axis) {
      return dims[axis] == 1 || dims[axis] == 3;
    };
    const bool channels_first = dims.size() == 4 && (is_colours(1) || !is_colours(3));
    std::optional<Format> format;
    if (!type.is_real()) format = format_of_input(input.name, type);
    walker_.define(input.name,
                   builder_.add_input(input.name, dims, channels_first, type.host_type, format));
  }

  // A single number that is known before any node is imported.
  std::optional<double> stated_scalar(const std::string& name) const {
    std::optional<Literal> literal;
    if (const auto* known = std::get_if<Literal>(walker_.find(name))) literal = *known;
    for (const onnx::NodeProto& node : graph_.node()) {
      const bool makes_it = kind_of(node) == "Constant" && node.output_size() == 1 &&
                            node.output(0) == name && node.attribute_size() == 1;
      if (!makes_it) continue;
      const onnx::TensorProto& tensor = node.attribute(0).t();
      if (tensor.has_data_type() && tensor.external_data().empty())
        literal = read_literal(tensor, builder_);
    }
    if (!literal || literal->values.size() != 1) return std::nullopt;
    return literal->values[0];
  }

  // An integer input has the format with which it is first dequantised, after any moves. If it
  // never is, it stands for itself.
  Format format_of_input(const std::string& name, const ElementType& type) const {
    const Format plain = plain_format(type);
    if (!plain.has_scale()) return plain;
    std::set<std::string> reached{name};
    for (const onnx::NodeProto& node : graph_.node()) {
      for (int i = 0; i < node.input_size(); ++i) {
        if (reached.count(node.input(i)) == 0) continue;
        if (i == 0 && keeps_elements(kind_of(node)))
          reached.insert(node.output().begin(), node.output().end());
        if (!dequantises(kind_of(node)) || i + 1 == node.input_size()) continue;
        const bool has_zero_point = i + 2 < node.input_size() && !node.input(i + 2).empty();
        const std::optional<double> scale = stated_scalar(node.input(i + 1));
        const std::optional<double> zero = has_zero_point ? stated_scalar(node.input(i + 2)) : 0;
        return scale && zero ? scaled_format(type, *scale, *zero) : plain;
      }
    }
    return plain;
  }

  void add_output(const std::string& name) {
    builder_.begin("the output", graph_.node_size(), name);
    const Operand* operand = walker_.find(name);
    builder_.require(operand != nullptr, "no node makes it");
    builder_.add_output(name, value_of(builder_, *operand));
  }

  const onnx::GraphProto& graph_;
  const std::string& path_;
  const ImportOptions& options_;
  Builder builder_;
  Walker walker_;
};

void note_files(const Nodes& nodes, const ExternalData& external, std::set<std::string>& files);

void note_files(const onnx::GraphProto& graph, const ExternalData& external,
                std::set<std::string>& files) {
  for (const onnx::TensorProto& tensor : graph.initializer())
    files.insert(external.file_of(tensor));
  note_files(graph.node(), external, files);
}

void note_files(const Nodes& nodes, const ExternalData& external, std::set<std::string>& files) {
  for (const onnx::NodeProto& node : nodes) {
    for (const onnx::AttributeProto& attribute : node.attribute()) {
      files.insert(external.file_of(attribute.t()));
      note_files(attribute.g(), external, files);
    }
  }
}

}  // namespace

std::vector<std::string> onnx_external_files(const std::string& bytes, const std::string& path) {
  onnx::ModelProto model;
  if (!model.ParseFromString(bytes)) return {};
  const Builder builder(path);
  const ExternalData external(path, builder);
  std::set<std::string> files;
  note_files(model.graph(), external, files);
  for (const onnx::FunctionProto& function : model.functions())
    note_files(function.node(), external, files);
  files.erase("");
  return {files.begin(), files.end()};
}

bool looks_like_onnx(std::string_view bytes) {
  return bytes.size() >= 2 && bytes[0] == '\x08' && bytes[1] > 0 && bytes[1] < ' ';
}

Graph import_onnx(const std::string& bytes, const std::string& path, const ImportOptions& options) {
  onnx::ModelProto model;
  if (!model.ParseFromString(bytes) || !model.has_graph())
    throw InputError("{}: the ONNX model is truncated or damaged", path);
  return Importer(model, path, options).import();
}

}  // namespace rvdla::compiler
