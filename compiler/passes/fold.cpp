// Work that can be done while compiling.

#include <algorithm>
#include <numeric>

#include "compiler/passes/merging.hpp"
#include "compiler/passes/passes.hpp"

namespace rvdla::compiler {
namespace {

// y = gain * x + offset, for each channel or, with one value, for all.
struct Affine {
  Reals gain{1};
  Reals offset{0};
};

// What `node` does to the tensor `x`, if it is affine.
std::optional<Affine> affine_of(const Graph& graph, const Node& node, TensorId x) {
  const Shape& shape = graph.tensors[x].shape;
  if (graph.tensors[node.output].shape != shape) return std::nullopt;
  if (const auto* conv = node.as<Convolution>()) {
    const Tensor& weights = graph.input_of(node, Convolution::kWeights);
    const rvdla_window& w = conv->window;
    const bool pointwise = weights.real.size() == shape[kChannels] &&
                           conv->groups == shape[kChannels] &&
                           w.pad_top + w.pad_left + w.pad_bottom + w.pad_right == 0;
    if (!pointwise || node.inputs[0] != x) return std::nullopt;
    return Affine{weights.real, graph.input_of(node, Convolution::kBias).real};
  }
  const auto* elementwise = node.as<Elementwise>();
  if (elementwise == nullptr) return std::nullopt;
  const bool is_first = node.inputs[0] == x;
  const Tensor& other = graph.input_of(node, is_first ? 1 : 0);
  if (other.real.size() != other.shape[kChannels] || other.shape.elements() != other.real.size())
    return std::nullopt;
  if (elementwise->kernel == RVDLA_KERNEL_ELTWISE_MUL) return Affine{other.real, {0}};
  if (elementwise->kernel == RVDLA_KERNEL_ELTWISE_ADD) return Affine{{1}, other.real};
  if (elementwise->kernel != RVDLA_KERNEL_ELTWISE_SUB) return std::nullopt;
  if (!is_first) return Affine{{-1}, other.real};
  Affine result{{1}, other.real};
  for (float& offset : result.offset) offset = -offset;
  return result;
}

// Other nodes may share the constant, so a change goes to a copy.
Reals& own_values(Graph& graph, Node& node, std::size_t input) {
  Tensor copy = graph.input_of(node, input);
  copy.elements.clear();
  graph.tensors.push_back(std::move(copy));
  node.inputs[input] = graph.tensors.size() - 1;
  return graph.tensors.back().real;
}

void release_unused_constants(Graph& graph) {
  const std::vector<std::size_t> uses = graph.count_uses();
  for (TensorId id = 0; id < uses.size(); ++id) {
    if (uses[id] == 0) graph.tensors[id].real = Reals();
  }
}

}  // namespace

void drop_unused(Compilation& compilation) {
  Graph& graph = compilation.graph;
  std::vector<bool> needed(graph.tensors.size());
  for (const TensorId id : graph.sinks()) needed[id] = true;
  const auto is_unused = [&needed](const Node& node) {
    const std::vector<TensorId> outputs = node.outputs();
    return std::none_of(outputs.begin(), outputs.end(), [&](TensorId id) { return needed[id]; });
  };
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (is_unused(*node)) continue;
    for (const TensorId id : node->inputs) needed[id] = true;
  }
  graph.nodes.erase(std::remove_if(graph.nodes.begin(), graph.nodes.end(), is_unused),
                    graph.nodes.end());
}

void fold_constants(Compilation& compilation) {
  Graph& graph = compilation.graph;
  std::vector<Node> kept;
  for (Node& node : graph.nodes) {
    if (!fold_if_constant(graph, node)) {
      kept.push_back(std::move(node));
    } else if (node.output == graph.output.tensor && graph.is_constant()) {
      throw InputError("{}: the output does not depend on the input", node.place);
    }
  }
  graph.nodes = std::move(kept);
  release_unused_constants(graph);
}

// Batch normalisation, and any other scaling or shift of each channel, goes into the convolution
// before it. Weights that the model has quantised take only a shift.
void fold_batch_norm(Compilation& compilation) {
  Graph& graph = compilation.graph;
  merge_pairs(graph, [&graph](Node& producer, Node& consumer) {
    if (producer.as<Convolution>() == nullptr || !producer.range.is_open() ||
        graph.tensors[producer.output].format)
      return Merge::Neither;
    const std::optional<Affine> affine = affine_of(graph, consumer, producer.output);
    if (!affine) return Merge::Neither;
    const Tensor& original = graph.input_of(producer, Convolution::kWeights);
    if (affine->gain != Reals{1}) {
      if (original.real.empty() || original.format) return Merge::Neither;
      const std::size_t terms = original.shape.stride(0);
      Reals& weights = own_values(graph, producer, Convolution::kWeights);
      for (std::size_t i = 0; i < weights.size(); ++i)
        weights[i] *= affine->gain[i / terms % affine->gain.size()];
    }
    Reals& bias = own_values(graph, producer, Convolution::kBias);
    for (std::size_t i = 0; i < bias.size(); ++i) {
      bias[i] = bias[i] * affine->gain[i % affine->gain.size()] +
                affine->offset[i % affine->offset.size()];
    }
    producer.range = consumer.range;
    return Merge::IntoProducer;
  });
  release_unused_constants(graph);
}

// A fully connected layer can take its inputs in any order, if its weights do too.
void fold_permutes(Compilation& compilation) {
  Graph& graph = compilation.graph;
  const std::vector<std::size_t> uses = graph.count_uses();
  std::vector<Node*> producers(graph.tensors.size());
  for (Node& node : graph.nodes) {
    producers[node.output] = &node;
    const auto* conv = node.as<Convolution>();
    if (conv == nullptr || conv->groups != 1) continue;
    const Tensor& original = graph.input_of(node, Convolution::kWeights);
    const std::size_t terms = graph.input_of(node).shape.elements();
    if (original.real.empty() || original.shape[kChannels] != terms) continue;
    Node* source = &node;
    do {
      source = uses[source->inputs[0]] == 1 ? producers[source->inputs[0]] : nullptr;
    } while (source != nullptr && source->as<Reshape>() != nullptr);
    // Positions go through the permutation as floats, which are exact this far.
    if (source == nullptr || source->as<Permute>() == nullptr || terms > 1 << 24) continue;

    Reals positions(terms);
    std::iota(positions.begin(), positions.end(), 0);
    positions = evaluate(graph, *source, {&positions});
    Reals& weights = own_values(graph, node, Convolution::kWeights);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      weights[i - i % terms + static_cast<std::size_t>(positions[i % terms])] = original.real[i];
    }
    source->operation = Reshape{};
  }
  release_unused_constants(graph);
}

}  // namespace rvdla::compiler
