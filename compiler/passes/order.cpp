#include <algorithm>
#include <set>

#include "compiler/passes/passes.hpp"

namespace rvdla::compiler {
namespace {

// Which tensors are alive, as nodes run in some order.
class Lifetimes {
 public:
  explicit Lifetimes(const Graph& graph)
      : graph_(graph), owners_(graph.find_owners()), uses_(graph.tensors.size()) {
    for (const TensorId id : graph.sources()) alive_ += size_of(id);
    const std::vector<std::size_t> uses = graph.count_uses();
    for (TensorId id = 0; id < uses.size(); ++id) uses_[owners_[id]] += uses[id];
  }

  // How many more bytes are alive after the node than before it.
  std::int64_t growth(const Node& node) const {
    std::int64_t bytes = output_size(node);
    std::multiset<TensorId> read;
    for (const TensorId id : node.inputs) {
      read.insert(owners_[id]);
      if (read.count(owners_[id]) == uses_[owners_[id]]) bytes -= size_of(owners_[id]);
    }
    return bytes;
  }

  void run(const Node& node) {
    peak_ = std::max(peak_, alive_ + output_size(node));
    alive_ += growth(node);
    for (const TensorId id : node.inputs) --uses_[owners_[id]];
  }

  std::int64_t peak() const { return peak_; }

 private:
  std::int64_t size_of(TensorId id) const {
    const Tensor& tensor = graph_.tensors[id];
    if (tensor.is_constant() || owners_[id] != id) return 0;
    return static_cast<std::int64_t>(tensor.bytes());
  }

  std::int64_t output_size(const Node& node) const {
    std::int64_t bytes = size_of(node.output);
    for (const TensorId id : node.other_outputs) bytes += size_of(id);
    return bytes;
  }

  const Graph& graph_;
  std::vector<TensorId> owners_;
  std::vector<std::size_t> uses_;
  std::int64_t alive_ = 0;
  std::int64_t peak_ = 0;
};

}  // namespace

// Of the nodes that could run next, takes the one that leaves the least alive. The fewer bytes are
// alive, the more networks keep them in main RAM. The model's own order stays unless this beats it.
void order_layers(Compilation& compilation) {
  Graph& graph = compilation.graph;
  Lifetimes given(graph);
  std::vector<std::vector<std::size_t>> readers(graph.tensors.size());
  std::vector<std::size_t> missing(graph.nodes.size());
  std::set<std::size_t> ready;
  std::vector<bool> computed(graph.tensors.size());
  // The stores of states stay last, after all that read the old values.
  const auto stores = std::count_if(graph.states.begin(), graph.states.end(),
                                    [](const State& state) { return state.stored; });
  const std::size_t movable = graph.nodes.size() - stores;
  for (std::size_t i = 0; i < movable; ++i) {
    given.run(graph.nodes[i]);
    for (const TensorId id : graph.nodes[i].inputs) {
      readers[id].push_back(i);
      if (computed[id]) ++missing[i];
    }
    for (const TensorId id : graph.nodes[i].outputs()) computed[id] = true;
    if (missing[i] == 0) ready.insert(i);
  }

  Lifetimes greedy(graph);
  std::vector<Node> order;
  while (!ready.empty()) {
    const auto best =
        std::min_element(ready.begin(), ready.end(), [&](std::size_t a, std::size_t b) {
          return greedy.growth(graph.nodes[a]) < greedy.growth(graph.nodes[b]);
        });
    const Node& node = order.emplace_back(graph.nodes[*best]);
    ready.erase(best);
    greedy.run(node);
    for (const TensorId id : node.outputs()) {
      for (const std::size_t reader : readers[id]) {
        --missing[reader];
        if (missing[reader] == 0) ready.insert(reader);
      }
    }
  }
  order.insert(order.end(), graph.nodes.end() - stores, graph.nodes.end());
  if (greedy.peak() < given.peak()) graph.nodes = std::move(order);
}

}  // namespace rvdla::compiler
