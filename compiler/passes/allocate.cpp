#include <algorithm>
#include <map>

#include "compiler/passes/passes.hpp"

namespace rvdla::compiler {
namespace {

// One tensor goes from each stage to the next, and its last node writes that.
std::vector<std::optional<std::size_t>> find_boundaries(const Graph& graph,
                                                        const std::vector<TensorId>& owners) {
  if (graph.stages() == 1) return {};
  std::vector<TensorId> passed(graph.stages() + 1, graph.input.tensor);
  for (const Node& node : graph.nodes) passed[node.stage + 1] = owners[node.output];
  std::vector<std::optional<std::size_t>> boundaries(owners.size());
  for (std::size_t i = 0; i < passed.size(); ++i) boundaries[passed[i]] = i;
  for (TensorId id = 0; id < owners.size(); ++id) boundaries[id] = boundaries[owners[id]];
  return boundaries;
}

}  // namespace

Location Compilation::locate(const Node& node, TensorId id) const {
  if (boundaries.empty() || !boundaries[id]) return {RVDLA_REGION_ARENA, arena_offsets[id]};
  if (boundaries[id] == node.stage) return {RVDLA_REGION_INPUT, 0};
  return {RVDLA_REGION_OUTPUT, 0};
}

// Each tensor takes the first gap that holds it. Those that are not alive together share memory.
void plan_arena(Compilation& compilation) {
  const Graph& graph = compilation.graph;
  const std::vector<TensorId> owners = graph.find_owners();
  compilation.boundaries = find_boundaries(graph, owners);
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
