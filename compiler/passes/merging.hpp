#pragma once

#include <vector>

#include "compiler/graph/graph.hpp"

namespace rvdla::compiler {

enum class Merge : std::uint8_t { Neither, IntoProducer, IntoConsumer };

// Offers merge(producer, consumer) each node whose output goes nowhere but into one input of
// another in its stage. It changes the node that stays, and the other is then removed.
template <typename Merger>
void merge_pairs(Graph& graph, Merger merge) {
  const std::vector<std::size_t> uses = graph.count_uses();
  std::vector<Node*> producers(graph.tensors.size());
  std::vector<bool> removed(graph.nodes.size());
  const auto remove = [&](const Node& node) { removed[&node - graph.nodes.data()] = true; };
  for (Node& consumer : graph.nodes) {
    producers[consumer.output] = &consumer;
    for (std::size_t i = 0; i < consumer.inputs.size(); ++i) {
      const TensorId between = consumer.inputs[i];
      Node* producer = between < uses.size() && uses[between] == 1 ? producers[between] : nullptr;
      if (producer == nullptr || producer->stage != consumer.stage) continue;
      const Merge outcome = merge(*producer, consumer);
      if (outcome == Merge::IntoConsumer) {
        consumer.inputs[i--] = producer->inputs[0];
        remove(*producer);
      } else if (outcome == Merge::IntoProducer) {
        producer->output = consumer.output;
        producers[consumer.output] = producer;
        remove(consumer);
        break;
      }
    }
  }
  std::vector<Node> kept;
  for (std::size_t i = 0; i < removed.size(); ++i) {
    if (!removed[i]) kept.push_back(std::move(graph.nodes[i]));
  }
  graph.nodes = std::move(kept);
}

}  // namespace rvdla::compiler
