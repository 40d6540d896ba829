#pragma once

#include "compiler/loadable_file.hpp"
#include "compiler/pass_manager.hpp"

namespace rvdla::compiler {

// Sets each axis of the array that is zero to the largest factor that the graph asks for, or else
// to its size in the default array.
void size_array(const Graph& graph, rvdla_dla_build& build);

// The passes that make a loadable.
PassManager loadable_backend();

Loadable compile(Graph graph, const Target& target, const Warn& warn);

}  // namespace rvdla::compiler
