#include <algorithm>
#include <list>
#include <numeric>

#include "compiler/backend/tiling_search.hpp"
#include "compiler/passes/passes.hpp"

namespace rvdla::compiler {

// Keeps the source's order wherever the dependencies allow.
void order_layers(Compilation& compilation) {
  const Graph& graph = compilation.graph;
  std::vector<bool> computed(graph.tensors.size());
  computed[graph.input] = true;
  std::list<std::size_t> waiting(graph.nodes.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  while (!waiting.empty()) {
    const auto ready = std::find_if(waiting.begin(), waiting.end(), [&](std::size_t node) {
      const std::vector<TensorId>& inputs = graph.nodes[node].inputs;
      return std::all_of(inputs.begin(), inputs.end(), [&](TensorId id) { return computed[id]; });
    });
    if (ready == waiting.end()) {
      throw InputError("{}: its input is never computed", graph.nodes[waiting.front()].place);
    }
    computed[graph.nodes[*ready].output] = true;
    compilation.order.push_back(*ready);
    waiting.erase(ready);
  }
}

void slice_layers(Compilation& compilation) {
  for (LayerPlan& plan : compilation.plans) {
    if (plan.unit == Unit::Dla) plan.tiling = best_tiling(plan.problem, compilation.target);
  }
}

}  // namespace rvdla::compiler
