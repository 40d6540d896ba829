// The values that each tensor takes, as the samples go through the network in floating point.

#include "compiler/passes/choosing.hpp"
#include "compiler/passes/passes.hpp"

namespace rvdla::compiler {
namespace {

constexpr std::size_t kMaxSamples = 512;

Range widened_by(const Range& range, const Reals& values) {
  if (std::any_of(values.begin(), values.end(), [](float value) { return std::isnan(value); }))
    return {};
  return covering(values.data(), values.size(), range);
}

void require_finite_ranges(const Compilation& compilation) {
  for (const Node& node : compilation.graph.nodes) {
    if (!std::isfinite(magnitude_of(compilation.ranges[node.output])))
      throw InputError("{}: in calibration it gives values that are not finite", node.place);
  }
}

}  // namespace

void calibrate(Compilation& compilation) {
  const Graph& graph = compilation.graph;
  if (open_type(compilation) == RVDLA_TYPE_F32 || !leaves_formats_open(graph)) return;
  const Samples& samples = compilation.samples;
  if (samples.count == 0) {
    throw InputError(
        "the network is in floating point, so quantising it needs inputs: give --calibrate FILE");
  }
  compilation.reference = graph;
  std::vector<Range>& ranges = compilation.ranges;
  ranges.assign(graph.tensors.size(), {0, 0});
  // A state comes from all the samples before it, so a network with one skips none.
  const std::size_t count =
      graph.states.empty() ? std::min(samples.count, kMaxSamples) : samples.count;
  Evaluation evaluation(graph, stated_roundings(graph));
  for (std::size_t i = 0; i < count; ++i) {
    const std::vector<Reals> values = evaluation.step(samples.get(i * samples.count / count));
    for (TensorId id = 0; id < values.size(); ++id) ranges[id] = widened_by(ranges[id], values[id]);
    for (const State& state : graph.states)
      ranges[state.current] = widened_by(ranges[state.current], values[state.next]);
  }
  if (compilation.target.newest_loadable == 1) require_finite_ranges(compilation);
}

}  // namespace rvdla::compiler
