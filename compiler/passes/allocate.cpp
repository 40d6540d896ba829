#include <algorithm>
#include <map>

#include "compiler/passes/passes.hpp"
#include "spec/loadable.h"

namespace rvdla::compiler {

void plan_arena(Compilation& compilation) {
  const Graph& graph = compilation.graph;
  const std::size_t steps = compilation.order.size();
  std::vector<std::size_t> last_use(graph.tensors.size());
  for (std::size_t step = 0; step < steps; ++step) {
    for (const TensorId id : graph.nodes[compilation.order[step]].inputs) last_use[id] = step;
  }
  last_use[graph.output] = steps;

  const auto size_of = [&graph](TensorId id) {
    return round_up(graph.tensors[id].shape.elements() * dla::kElementBytes,
                    RVDLA_LOADABLE_ALIGNMENT);
  };
  std::map<Bytes, TensorId> alive;  // By offset.
  compilation.arena_offsets.assign(graph.tensors.size(), 0);
  const auto place_in_first_gap = [&](TensorId id) {
    Bytes offset = 0;
    for (const auto& [start, other] : alive) {
      if (offset + size_of(id) <= start) break;
      offset = start + size_of(other);
    }
    alive[offset] = id;
    compilation.arena_offsets[id] = offset;
    compilation.arena_bytes = std::max(compilation.arena_bytes, offset + size_of(id));
  };

  place_in_first_gap(graph.input);
  for (std::size_t step = 0; step < steps; ++step) {
    place_in_first_gap(graph.nodes[compilation.order[step]].output);
    for (auto entry = alive.begin(); entry != alive.end();) {
      entry = last_use[entry->second] <= step ? alive.erase(entry) : std::next(entry);
    }
  }
}

}  // namespace rvdla::compiler
