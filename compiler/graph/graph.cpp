#include "compiler/graph/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "models/dla/timing/geometry.hpp"
#include "support/error.hpp"

namespace rvdla::compiler {
namespace {

template <typename T>
std::vector<T> with_first(const T& first, const std::vector<T>& others) {
  std::vector<T> all{first};
  all.insert(all.end(), others.begin(), others.end());
  return all;
}

std::string describe(const Graph& graph, TensorId id) {
  const Tensor& tensor = graph.tensors[id];
  return fmt::format("{}{}[{}{}]", tensor.is_constant() ? 'c' : 't', id,
                     fmt::join(tensor.shape, "x"),
                     tensor.format ? " " + to_string(*tensor.format) : "");
}

std::string describe(const rvdla_window& w) {
  return fmt::format(" kernel {}x{} stride {}x{} dilation {}x{} pads {},{},{},{}", w.kernel_height,
                     w.kernel_width, w.stride_y, w.stride_x, w.dilation_y, w.dilation_x, w.pad_top,
                     w.pad_left, w.pad_bottom, w.pad_right);
}

}  // namespace

std::string name_of(const Operation& operation) {
  using Name = std::string_view;
  const Name name = std::visit(
      Overloaded{[](const Convolution&) -> Name { return "conv"; },
                 [](const Pooling& pool) -> Name {
                   return pool.kind == RVDLA_POOL_MAX ? "maxpool" : "avepool";
                 },
                 [](const Mean& mean) -> Name { return mean.sums ? "sum" : "mean"; },
                 [](const Lrn&) -> Name { return "lrn"; },
                 [](const Elementwise& each) { return kernel_row(each.kernel).operation; },
                 [](const Transform& each) { return kernel_row(each.kernel).operation; },
                 [](const Permute&) -> Name { return "permute"; },
                 [](const Reshape&) -> Name { return "reshape"; },
                 [](const Pad&) -> Name { return "pad"; },
                 [](const Concatenate&) -> Name { return "concatenate"; },
                 [](const StridedCopy&) -> Name { return "copy"; },
                 [](const Call& call) {
                   return call.name.empty() ? name_of(call.kernel, call.config) : Name(call.name);
                 }},
      operation);
  return std::string(name);
}

std::vector<TensorId> Node::outputs() const { return with_first(output, other_outputs); }

rvdla_window window_of(const Lrn& lrn, const Shape& image) {
  const std::int64_t size = lrn.within_channel ? lrn.size : 1;
  return dla::window_of({image[kHeight], size, 1, 1, (size - 1) / 2, size / 2},
                        {image[kWidth], size, 1, 1, (size - 1) / 2, size / 2});
}

TensorId Graph::add_tensor(const Shape& shape, const std::optional<Format>& format) {
  tensors.push_back({shape, format, {}, {}, {}});
  return tensors.size() - 1;
}

TensorId Graph::add_constant(const Shape& shape, std::vector<float> values, std::string origin) {
  tensors.push_back({shape, std::nullopt, std::move(values), {}, std::move(origin)});
  return tensors.size() - 1;
}

std::vector<Port> Graph::inputs() const { return with_first(input, other_inputs); }
std::vector<Port> Graph::outputs() const { return with_first(output, other_outputs); }

void Graph::set_ports(std::vector<Port> inputs, std::vector<Port> outputs) {
  input = std::move(inputs.at(0));
  output = std::move(outputs.at(0));
  other_inputs.assign(inputs.begin() + 1, inputs.end());
  other_outputs.assign(outputs.begin() + 1, outputs.end());
}

std::vector<TensorId> Graph::sources() const {
  std::vector<TensorId> ids{input.tensor};
  for (const Port& port : other_inputs) ids.push_back(port.tensor);
  for (const State& state : states) ids.push_back(state.current);
  return ids;
}

std::vector<TensorId> Graph::sinks() const {
  std::vector<TensorId> ids{output.tensor};
  for (const Port& port : other_outputs) ids.push_back(port.tensor);
  for (const State& state : states) ids.push_back(state.next);
  return ids;
}

void Graph::redirect_sinks(const std::function<TensorId(TensorId)>& replace) {
  output.tensor = replace(output.tensor);
  for (Port& port : other_outputs) port.tensor = replace(port.tensor);
  for (State& state : states) state.next = replace(state.next);
}

bool Graph::is_constant() const {
  const std::vector<Port> ports = outputs();
  return std::all_of(ports.begin(), ports.end(),
                     [this](const Port& port) { return tensors[port.tensor].is_constant(); });
}

bool Graph::is_classifier() const {
  const std::optional<Format>& format = tensors[output.tensor].format;
  const bool has_scores = !format || format->type != RVDLA_TYPE_INT32;
  if (!other_outputs.empty() || !has_scores) return false;
  if (is_descriptor || !class_names.empty()) return true;
  const std::uint64_t classes = tensors[output.tensor].shape.elements() / rows();
  const bool is_vector = std::count(output.shape.begin(), output.shape.end(), classes) != 0;
  if (classes < 2 || !is_vector) return false;
  // What gives back the shape that it takes is a filter or an autoencoder, but for a softmax.
  return output.shape != input.shape ||
         std::any_of(nodes.begin(), nodes.end(), [](const Node& node) {
           return node.as<Transform>() != nullptr &&
                  node.as<Transform>()->kernel == RVDLA_KERNEL_SOFTMAX;
         });
}

std::uint32_t Graph::rows() const {
  const bool has_batch =
      input.shape.size() > 1 && output.shape.size() > 1 && input.shape[0] == output.shape[0];
  return has_batch ? output.shape[0] : 1;
}

std::vector<std::size_t> Graph::count_uses() const {
  std::vector<std::size_t> uses(tensors.size());
  for (const Node& node : nodes) {
    for (const TensorId id : node.inputs) ++uses[id];
  }
  for (const TensorId id : sinks()) ++uses[id];
  return uses;
}

std::vector<TensorId> Graph::find_owners() const {
  std::vector<TensorId> owners(tensors.size());
  std::iota(owners.begin(), owners.end(), 0);
  for (const Node& node : nodes) {
    if (node.as<Reshape>() != nullptr) owners[node.output] = owners[node.inputs[0]];
  }
  for (const State& state : states) {
    if (state.stored) owners[state.next] = state.current;
  }
  return owners;
}

void feed_back(Graph& graph, std::size_t output, std::size_t input) {
  std::vector<Port> inputs = graph.inputs();
  const Port from = graph.outputs().at(output);
  const Port to = inputs.at(input);
  const Shape shape = graph.tensors[to.tensor].shape;
  if (graph.tensors[from.tensor].shape.elements() != shape.elements()) {
    throw InputError("the output \"{}\" of shape ({}) cannot feed the input \"{}\" of shape ({})",
                     from.name, fmt::join(from.shape, ", "), to.name, fmt::join(to.shape, ", "));
  }
  if (inputs.size() == 1)
    throw InputError("\"{}\" is the last input, so no output can feed it", to.name);
  graph.states.push_back({to.tensor, from.tensor, std::vector<float>(shape.elements()), to.name});
  inputs.erase(inputs.begin() + static_cast<std::ptrdiff_t>(input));
  graph.set_ports(std::move(inputs), graph.outputs());
}

std::string to_string(const Graph& graph) {
  std::string text;
  for (const Port& port : graph.inputs())
    text += fmt::format("input {}\n", describe(graph, port.tensor));
  for (const State& state : graph.states)
    text += fmt::format("state {}, then t{}\n", describe(graph, state.current), state.next);
  for (const Node& node : graph.nodes) {
    text += node.name + ":";
    for (const TensorId id : node.outputs()) text += " " + describe(graph, id);
    text += " = " + name_of(node.operation);
    for (const TensorId id : node.inputs) text += " " + describe(graph, id);
    if (const auto* conv = node.as<Convolution>())
      text += fmt::format("{} groups {}", describe(conv->window), conv->groups);
    if (const auto* pool = node.as<Pooling>()) text += describe(pool->window);
    if (!node.range.is_open()) text += fmt::format(" clamp {} {}", node.range.min, node.range.max);
    text += graph.stages() > 1 ? fmt::format(" stage {}\n", node.stage) : "\n";
  }
  for (const Port& port : graph.outputs())
    text += fmt::format("output {}\n", describe(graph, port.tensor));
  return text;
}

}  // namespace rvdla::compiler
