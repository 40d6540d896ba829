#pragma once

// A graph in floating point: for folding constants, for calibration, and to measure the error of
// quantising. No result of an inference comes from here.

#include <vector>

#include "compiler/graph/graph.hpp"

namespace rvdla::compiler {

using Reals = std::vector<float>;

Reals evaluate(const Graph& graph, const Node& node, const std::vector<const Reals*>& inputs);

// By tensor: the values of the input and of each node's output.
std::vector<Reals> evaluate(const Graph& graph, Reals input);

}  // namespace rvdla::compiler
