#include "compiler/importers/tflite_interpreter.hpp"

#include <fmt/format.h>

#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

constexpr std::size_t kMaxDepth = 16;
// With loops unrolled.
constexpr std::size_t kMaxSteps = 4 * kMaxNodes;

struct Kind {
  Code code;
  std::string name;
};

Kind kind_of(Fields& entry) {
  const std::int64_t number =
      std::max(entry.integer("builtin_code"), entry.integer("deprecated_builtin_code"));
  const auto code = static_cast<Code>(number);
  const std::string_view custom = entry.bytes("custom_code");
  // A version says which types and options the operator uses, and those are checked themselves.
  entry.ignore({"version"});
  if (code == Code::CUSTOM && !custom.empty()) return {code, std::string(custom)};
  const std::string name = tflite::EnumNameBuiltinOperator(code);
  return {code, name.empty() ? fmt::format("operator {}", number) : name};
}

// Converters state 1 for a size that they leave open.
Dims open_dims(const TfliteTensor& input) {
  Dims dims = input.dims;
  for (std::size_t i = 0; i < dims.size(); ++i) {
    if (input.signature[i] == kOpenSize && dims[i] <= 1) dims[i] = kOpenSize;
  }
  return dims;
}

}  // namespace

Interpreter::Interpreter(const std::string& bytes, const std::string& path)
    : bytes_(bytes), path_(path), model_(*tflite::GetModel(bytes.data())), builder_(path) {}

Graph Interpreter::import(const ImportOptions& options) {
  try {
    Fields fields(&model_, "Model");
    const std::int64_t version = fields.integer("version");
    builder_.require(version == 3,
                     "it has version {} of TensorFlow Lite's schema, and rvdla reads version 3",
                     version);
    builder_.require(fields.count("subgraphs") != 0, "it has no subgraph");
    // Operators and tensors lead to the first two. The rest describes the model to people and
    // tools.
    fields.ignore({"operator_codes", "buffers", "description", "metadata_buffer", "metadata",
                   "signature_defs"});
    fields.refuse_unread();

    Subgraph& main = subgraph(0);
    add_inputs(main, options);
    run(main);
    refusals_.throw_if_any(path_);
    add_outputs(main);
    variables_.finish();
  } catch (const Unsupported& cause) {
    throw InputError("{}: it is not supported: {}", path_, cause.what());
  }
  return builder_.finish(Ties::AwayFromZero);
}

Subgraph& Interpreter::subgraph(std::int64_t number) {
  if (subgraphs_.count(number) != 0) return subgraphs_.at(number);
  const tflite::SubGraph& source = item(builder_, model_.subgraphs(), number, "subgraph");
  Fields fields(&source, "SubGraph");
  const std::size_t count = fields.count("operators");
  builder_.require(count <= kMaxNodes, "it has {} operators, and the limit is {}", count,
                   kMaxNodes);
  // The first three are read as it runs, and the others are for people.
  fields.ignore({"tensors", "inputs", "outputs", "name", "debug_metadata_index"});
  fields.refuse_unread();
  Subgraph made{static_cast<std::size_t>(number), {model_, source, builder_}};
  return subgraphs_.emplace(number, std::move(made)).first->second;
}

const tflite::SubGraph& Interpreter::stated(const Subgraph& graph) const {
  return *model_.subgraphs()->Get(graph.number);
}

void Interpreter::add_inputs(Subgraph& graph, const ImportOptions& options) {
  const Dims inputs = dims_of(stated(graph).inputs());
  builder_.require(!inputs.empty(), "it has no input");
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const TfliteTensor& input = graph.tensors.described(inputs[i]);
    const Dims dims = fixed_dims({i, inputs.size(), input.name, open_dims(input)}, options, path_);
    if (dims != input.dims) graph.tensors.stop_checking_shapes();
    const std::uint32_t host_type = input.host_type();
    graph.tensors.define(inputs[i], builder_.add_input(input.name, dims, false, host_type,
                                                       graph.tensors.format(inputs[i])));
  }
}

void Interpreter::add_outputs(Subgraph& graph) {
  const Dims outputs = dims_of(stated(graph).outputs());
  builder_.require(!outputs.empty(), "it has no output");
  for (const std::int64_t index : outputs) {
    const std::string& name = graph.tensors.described(index).name;
    if (!graph.tensors.is_defined(index))
      throw InputError("{}: no operator writes its output \"{}\"", path_, printable(name));
    builder_.add_output(name, graph.tensors.value(index));
  }
}

void Interpreter::count_step() {
  ++steps_;
  builder_.require(steps_ <= kMaxSteps, "with its loops unrolled it has more than {} operators",
                   kMaxSteps);
}

Results Interpreter::call(std::int64_t number, const Results& arguments) {
  count_step();
  Subgraph& graph = subgraph(number);
  builder_.require(!graph.is_running, "subgraph {} calls itself", number);
  builder_.require(depth_ < kMaxDepth, "subgraphs are more than {} deep", kMaxDepth);
  const Dims inputs = dims_of(stated(graph).inputs());
  builder_.require(inputs.size() == arguments.size(), "subgraph {} has {} inputs, and gets {}",
                   number, inputs.size(), arguments.size());
  graph.tensors.forget_values();
  graph.tensors.stop_checking_shapes();
  graph.producers.clear();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto* value = std::get_if<Value>(&arguments[i]);
    if (value != nullptr && graph.tensors.described(inputs[i]).is_quantised() &&
        builder_.tensor(*value).format != graph.tensors.format(inputs[i]))
      throw Unsupported(fmt::format("input {} of subgraph {} has another scale", i, number));
    graph.tensors.define_operand(inputs[i], arguments[i]);
  }
  run(graph);
  const Dims outputs = dims_of(stated(graph).outputs());
  Results results;
  results.reserve(outputs.size());
  for (const std::int64_t index : outputs) results.push_back(graph.tensors.operand(index));
  return results;
}

void Interpreter::run(Subgraph& graph) {
  const auto* operators = stated(graph).operators();
  if (operators == nullptr) return;
  graph.is_running = true;
  ++depth_;
  for (std::size_t index = 0; index < operators->size(); ++index)
    run(graph, index, *operators->Get(index));
  --depth_;
  graph.is_running = false;
}

// The verifier passes over options of a kind that our schema lacks.
void Interpreter::verify_options(const tflite::Operator& each) const {
  const auto* table = static_cast<const std::uint8_t*>(each.builtin_options());
  if (table == nullptr) return;
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes_.data()),
                                 bytes_.size());
  builder_.require(verifier.VerifyTableStart(table), "its options are truncated or damaged");
}

// After a refusal, operators go on with stand-ins of the stated shapes, so that all are tried.
void Interpreter::run(Subgraph& graph, std::size_t index, const tflite::Operator& each) {
  count_step();
  Fields entry(&item(builder_, model_.operator_codes(), each.opcode_index(), "operator code"),
               "OperatorCode");
  const Kind kind = kind_of(entry);
  const Dims outputs = dims_of(each.outputs());
  const std::string label = outputs.empty() ? "" : name_of(graph.tensors.stated(outputs[0]));
  builder_.begin(kind.name, index, label);
  verify_options(each);
  try {
    const Translator* row = find_translator(kind.code, kind.name);
    if (row == nullptr) throw Unsupported("");
    entry.refuse_unread();
    const auto made = std::make_shared<Operator>(*this, graph, *row, &each);
    made->run();
    for (const std::int64_t output : outputs) graph.producers[output] = made;
    return;
  } catch (const Unsupported& cause) {
    refusals_.add(kind.name, index, label, cause.what());
    has_refused_ = true;
  } catch (const InputError&) {
    if (!has_refused_) throw;
  }
  for (const std::int64_t output : outputs) graph.tensors.stand_in_for(output);
}

}  // namespace rvdla::compiler::lite
