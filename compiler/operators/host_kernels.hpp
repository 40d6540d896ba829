#pragma once

// The firmware's own kernels, run on the host. They state the meaning of a Call, so that it is
// stated once.

#include "compiler/operators/evaluate.hpp"

namespace rvdla::compiler {

// The values of each of the node's outputs.
std::vector<Reals> evaluate_call(const Graph& graph, const Node& node,
                                 const std::vector<const Reals*>& inputs);

Reals evaluate_function(const rvdla_function_config& function, const Reals& values);

}  // namespace rvdla::compiler
