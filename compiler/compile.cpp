#include "compiler/compile.hpp"

#include "compiler/passes/passes.hpp"

namespace rvdla::compiler {
namespace {

template <typename Operation>
void size_axis(const Graph& graph, Factor Operation::*factor, std::uint32_t fallback,
               std::uint32_t& axis) {
  if (axis != 0) return;
  for (const Node& node : graph.nodes) {
    if (const auto* operation = std::get_if<Operation>(&node.operation)) {
      axis = std::max(axis, (operation->*factor).value.value_or(0));
    }
  }
  if (axis == 0) axis = fallback;
}

}  // namespace

void size_array(const Graph& graph, rvdla_dla_build& build) {
  size_axis(graph, &Convolution::workers, 8, build.workers);
  size_axis(graph, &Convolution::convolvers, 8, build.convolvers);
  size_axis(graph, &Convolution::multipliers, 4, build.multipliers);
  size_axis(graph, &Pooling::lanes, 8, build.pool_lanes);
}

PassManager loadable_backend() {
  PassManager passes;
  passes.add({Phase::Select, "quantise-constants", quantise_constants});
  passes.add({Phase::Select, "choose-folding", choose_folding});
  passes.add({Phase::Select, "assign-units", assign_units});
  passes.add({Phase::Schedule, "order-layers", order_layers});
  passes.add({Phase::Schedule, "slice-layers", slice_layers});
  passes.add({Phase::Allocate, "plan-arena", plan_arena});
  passes.add({Phase::Emit, "emit-loadable", emit_loadable});
  return passes;
}

Loadable compile(Graph graph, const Target& target, const Warn& warn) {
  Compilation compilation;
  compilation.graph = std::move(graph);
  compilation.target = target;
  compilation.warn = warn;
  loadable_backend().run(compilation);
  return open_loadable(std::move(compilation.loadable), "the compiler's output");
}

}  // namespace rvdla::compiler
