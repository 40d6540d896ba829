#include "compiler/importers/roundings.hpp"

#include <algorithm>
#include <numeric>

#include "compiler/operators/traits.hpp"

namespace rvdla::compiler {
namespace {

// What the readers of one tensor make of it.
class Readers {
 public:
  // With no format, the reader needs the values as they are.
  void add(const std::optional<Format>& format) {
    if (!any_) agreed_ = format;
    if (agreed_ != format) agreed_.reset();
    any_ = true;
  }

  bool any() const { return any_; }
  const std::optional<Format>& agreed() const { return agreed_; }

 private:
  bool any_ = false;
  std::optional<Format> agreed_;
};

bool only_rounds(const Node& node) { return is_conversion(node) && node.range.is_open(); }

// Whether rounding this input first gives the same output as rounding afterwards.
bool commutes_with_rounding(const Node& node, std::size_t input) {
  if (node.as<Concatenate>() != nullptr) return true;
  return input == 0 && (only_rounds(node) || only_selects(node) || node.as<Pad>() != nullptr);
}

void spread_formats_back(Graph& graph) {
  std::vector<Readers> readers(graph.tensors.size());
  const auto settle = [&](TensorId id) {
    std::optional<Format>& format = graph.tensors[id].format;
    if (!format) format = readers[id].agreed();
  };
  for (const TensorId id : graph.sinks()) readers[id].add(std::nullopt);
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const std::vector<TensorId> outputs = node->outputs();
    const auto is_read = [&readers](TensorId id) { return readers[id].any(); };
    if (std::none_of(outputs.begin(), outputs.end(), is_read)) continue;
    if (!has_given_formats(*node)) settle(node->output);
    const std::optional<Format>& result = graph.tensors[node->output].format;
    for (std::size_t i = 0; i < node->inputs.size(); ++i)
      readers[node->inputs[i]].add(commutes_with_rounding(*node, i) ? result : std::nullopt);
  }
  for (const TensorId id : graph.sources()) settle(id);
}

}  // namespace

void merge_roundings(Graph& graph) {
  spread_formats_back(graph);
  std::vector<TensorId> same(graph.tensors.size());
  std::iota(same.begin(), same.end(), 0);
  std::vector<Node> kept;
  for (Node& node : graph.nodes) {
    for (TensorId& id : node.inputs) id = same[id];
    if (only_rounds(node) && graph.input_of(node).format == graph.tensors[node.output].format) {
      same[node.output] = node.inputs[0];
    } else {
      kept.push_back(std::move(node));
    }
  }
  graph.nodes = std::move(kept);
  graph.redirect_sinks([&same](TensorId id) { return same[id]; });
}

}  // namespace rvdla::compiler
