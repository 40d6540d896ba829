#include <algorithm>
#include <map>

#include "compiler/passes/passes.hpp"

namespace rvdla::compiler {

// Networks of several stages are chains, so a stage's ends are those of its first and last nodes.
Location Compilation::locate(const Node& node, TensorId id) const {
  if (graph.stages() > 1) {
    const bool starts = &node == &graph.nodes.front() || (&node - 1)->stage != node.stage;
    const bool ends = &node == &graph.nodes.back() || (&node + 1)->stage != node.stage;
    if (starts && id == node.inputs[0]) return {RVDLA_REGION_INPUT, 0};
    if (ends && id == node.output) return {RVDLA_REGION_OUTPUT, 0};
  }
  return {RVDLA_REGION_ARENA, arena_offsets[id]};
}

// Each tensor takes the first gap that holds it. Those that are not alive together share memory.
void plan_arena(Compilation& compilation) {
  const Graph& graph = compilation.graph;
  const std::vector<TensorId> owners = graph.find_owners();
  std::vector<std::size_t> last_use(graph.tensors.size());
  for (std::size_t step = 0; step < graph.nodes.size(); ++step) {
    for (const TensorId id : graph.nodes[step].inputs) last_use[owners[id]] = step;
  }
  for (const TensorId id : graph.sinks()) last_use[owners[id]] = graph.nodes.size();

  const auto size_of = [&graph](TensorId id) {
    return round_up(graph.tensors[id].bytes(), RVDLA_LOADABLE_ALIGNMENT);
  };
  std::map<Bytes, TensorId> alive;  // By offset.
  compilation.arena_offsets.assign(graph.tensors.size(), 0);
  compilation.arena_bytes.assign(graph.stages(), 0);
  const auto place_in_first_gap = [&](TensorId id, std::size_t stage) {
    Bytes offset = 0;
    for (const auto& [start, other] : alive) {
      if (offset + size_of(id) <= start) break;
      offset = start + size_of(other);
    }
    alive[offset] = id;
    compilation.arena_offsets[id] = offset;
    compilation.arena_bytes[stage] = std::max(compilation.arena_bytes[stage], offset + size_of(id));
  };

  // The states come first, so that nothing else ever lies where they do.
  for (const State& state : graph.states) place_in_first_gap(state.current, 0);
  if (graph.stages() == 1) {
    for (const Port& port : graph.inputs()) place_in_first_gap(port.tensor, 0);
  }
  for (std::size_t step = 0; step < graph.nodes.size(); ++step) {
    const Node& node = graph.nodes[step];
    if (owners[node.output] != node.output) {
      compilation.arena_offsets[node.output] = compilation.arena_offsets[owners[node.output]];
    } else if (compilation.locate(node, node.output).region == RVDLA_REGION_ARENA) {
      for (const TensorId id : node.outputs()) place_in_first_gap(id, node.stage);
    }
    for (auto entry = alive.begin(); entry != alive.end();) {
      entry = last_use[entry->second] <= step ? alive.erase(entry) : std::next(entry);
    }
  }
}

}  // namespace rvdla::compiler
