#pragma once

// A graph in floating point: for folding constants, for calibration, and to measure the error of
// quantising. No result of an inference comes from here.

#include <functional>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace rvdla::compiler {

using Reals = std::vector<float>;

// The values of each of the node's outputs, and of its first alone.
std::vector<Reals> evaluate_all(const Graph& graph, const Node& node,
                                const std::vector<const Reals*>& inputs);
Reals evaluate(const Graph& graph, const Node& node, const std::vector<const Reals*>& inputs);

// If all of the node's inputs are constant, makes its outputs so, and returns true.
bool fold_if_constant(Graph& graph, const Node& node);

// Takes a graph through one input after another, and keeps its states between them.
class Evaluation {
 public:
  // May change a tensor's values before any node reads them.
  using Adjust = std::function<void(TensorId, Reals&)>;
  // May give a node other values for one of its constants, or else returns null.
  using Substitute = std::function<const Reals*(const Node&, std::size_t input)>;

  explicit Evaluation(const Graph& graph, Adjust adjust = {}, Substitute substitute = {});

  // Takes the values of all the inputs, one after the other. Returns, by tensor, those of all that
  // are not constant.
  std::vector<Reals> step(const Reals& inputs);

 private:
  const Graph& graph_;
  Adjust adjust_;
  Substitute substitute_;
  std::vector<Reals> states_;
};

// An Adjust that rounds each tensor whose format the model states, as the model does.
Evaluation::Adjust stated_roundings(const Graph& graph);

// The first step.
std::vector<Reals> evaluate(const Graph& graph, const Reals& inputs);

}  // namespace rvdla::compiler
