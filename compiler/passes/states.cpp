// A state has memory of its own, into which a last layer stores its next value.

#include <fmt/format.h>

#include <set>

#include "compiler/passes/passes.hpp"

namespace rvdla::compiler {
namespace {

TensorId add_copy(Graph& graph, const std::string& name, TensorId from, const Format& format) {
  const TensorId to = graph.add_tensor(graph.tensors[from].shape, format);
  graph.nodes.push_back({name, name, Transform{}, {from}, to, {}, graph.stages() - 1});
  return to;
}

}  // namespace

void store_states(Compilation& compilation) {
  Graph& graph = compilation.graph;
  const std::vector<TensorId> owners = graph.find_owners();
  std::set<TensorId> overwritten;
  for (const State& state : graph.states) overwritten.insert(state.current);

  // An output must lie in the arena, and no store may overwrite it or another store's input.
  std::size_t copies = 0;
  graph.redirect_sinks([&](TensorId id) {
    const Tensor& tensor = graph.tensors[id];
    if (!tensor.is_constant() && overwritten.count(owners[id]) == 0) return id;
    return add_copy(graph, fmt::format("keep{}", copies++), id,
                    tensor.format.value_or(Format::f32()));
  });

  for (std::size_t i = 0; i < graph.states.size(); ++i) {
    State& state = graph.states[i];
    state.next =
        add_copy(graph, fmt::format("state{}", i), state.next, graph.format_of(state.current));
    state.stored = true;
  }
}

}  // namespace rvdla::compiler
