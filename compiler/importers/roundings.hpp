#pragma once

#include "compiler/graph/graph.hpp"

namespace rvdla::compiler {

// A model states a rounding as a node of its own. Where every reader of a tensor gets it through
// the same rounding, this gives the tensor that format, and removes the nodes.
void merge_roundings(Graph& graph);

}  // namespace rvdla::compiler
