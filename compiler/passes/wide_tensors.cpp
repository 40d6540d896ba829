// Which tensors of a float model 16 bits cannot hold. The network is worked out on the host with
// its tensors and weights rounded to fx16. If that moves an output too far, a search finds few
// tensors whose staying in f32 brings it back.

#include <map>

#include "compiler/passes/choosing.hpp"
#include "compiler/passes/passes.hpp"

namespace rvdla::compiler {
namespace {

constexpr double kTolerance = 0.01;  // Of an output's range.
constexpr std::size_t kSamples = 8;
constexpr std::size_t kSamplesWithState = 32;
// How many parts of the tensors that suffice are each tried in fx16 again.
constexpr std::size_t kRetriedParts = 12;

// How much of a typical value rounding loses, from 0 to 1.
class Loss {
 public:
  void add(const Reals& values, const Format& format) {
    const double half_step = format.step() / 2;
    for (const float value : values) {
      if (value == 0) continue;
      sum_ += std::min(half_step / std::abs(value), 1.0);
      count_ += 1;
    }
  }
  double mean() const { return sum_ / std::max(count_, 1.0); }

 private:
  double sum_ = 0;
  double count_ = 0;
};

class Search {
 public:
  explicit Search(const Compilation& compilation)
      : compilation_(compilation), graph_(compilation.graph), formats_(graph_.tensors.size()) {
    for (const TensorId id : graph_.sources()) add_computed(id, std::nullopt);
    for (const Node& node : graph_.nodes) {
      add_computed(node.output, fixed_format(node, RVDLA_TYPE_FX16));
      for (std::size_t i = 0; i < node.inputs.size(); ++i) {
        if (is_rounded_constant(node, i)) add_constant(node.inputs[i]);
      }
    }
    const std::size_t all = compilation.samples.count;
    const std::size_t count = std::min(all, graph_.states.empty() ? kSamples : kSamplesWithState);
    Evaluation exact(graph_, stated_roundings(graph_));
    for (std::size_t i = 0; i < count; ++i) {
      samples_.push_back(compilation.samples.get(graph_.states.empty() ? i * all / count : i));
      expected_.push_back(outputs_of(exact.step(samples_.back())));
    }
  }

  std::vector<bool> run() const {
    if (suffices({})) return compilation_.wide;
    std::vector<TensorId> chosen = worst_first();
    // With all of them in f32 the result is exact.
    std::size_t too_few = 0;
    while (too_few + 1 < chosen.size()) {
      const std::size_t middle = (too_few + chosen.size()) / 2;
      if (suffices({chosen.begin(), chosen.begin() + middle})) {
        chosen.resize(middle);
      } else {
        too_few = middle;
      }
    }
    const std::size_t part = ceil_div(chosen.size(), kRetriedParts);
    for (std::size_t end = chosen.size(); end > 0; end -= std::min(end, part)) {
      std::vector<TensorId> fewer = chosen;
      fewer.erase(fewer.begin() + (end - std::min(end, part)), fewer.begin() + end);
      if (suffices(fewer)) chosen = std::move(fewer);
    }
    return with(chosen);
  }

 private:
  void add_computed(TensorId id, const std::optional<Format>& fixed) {
    if (graph_.tensors[id].format || compilation_.wide[id]) return;
    formats_[id] = fixed.value_or(measured_format(compilation_, id, RVDLA_TYPE_FX16));
  }

  // A bias has 32 bits.
  bool is_rounded_constant(const Node& node, std::size_t input) const {
    const bool is_bias = node.as<Convolution>() != nullptr && input == Convolution::kBias;
    return graph_.input_of(node, input).is_constant() && !is_bias && !takes_indices(node, input);
  }

  void add_constant(TensorId id) {
    if (formats_[id] || compilation_.wide[id]) return;
    formats_[id] = format_for(covering(graph_.tensors[id].real), RVDLA_TYPE_FX16);
  }

  std::vector<Reals> outputs_of(const std::vector<Reals>& values) const {
    std::vector<Reals> outputs;
    for (const Port& port : graph_.outputs()) outputs.push_back(values[port.tensor]);
    return outputs;
  }

  std::vector<TensorId> worst_first() const {
    std::vector<Loss> losses(formats_.size());
    std::vector<TensorId> ids;
    for (TensorId id = 0; id < formats_.size(); ++id) {
      if (!formats_[id]) continue;
      ids.push_back(id);
      losses[id].add(graph_.tensors[id].real, *formats_[id]);
    }
    Evaluation exact(graph_, stated_roundings(graph_));
    for (const Reals& sample : samples_) {
      const std::vector<Reals> values = exact.step(sample);
      for (const TensorId id : ids) losses[id].add(values[id], *formats_[id]);
    }
    std::stable_sort(ids.begin(), ids.end(),
                     [&](TensorId a, TensorId b) { return losses[a].mean() > losses[b].mean(); });
    return ids;
  }

  std::vector<bool> with(const std::vector<TensorId>& chosen) const {
    std::vector<bool> wide = compilation_.wide;
    for (const TensorId id : chosen) wide[id] = true;
    return wide;
  }

  bool suffices(const std::vector<TensorId>& chosen) const {
    const std::vector<bool> wide = with(chosen);
    const auto is_narrow = [&](TensorId id) { return formats_[id] && !wide[id]; };
    const Evaluation::Adjust as_stated = stated_roundings(graph_);
    const auto adjust = [&](TensorId id, Reals& values) {
      as_stated(id, values);
      if (is_narrow(id)) round_to(*formats_[id], graph_.ties, values);
    };
    // Those of the node in hand, by input.
    std::map<std::size_t, Reals> constants;
    const auto substitute = [&](const Node& node, std::size_t input) -> const Reals* {
      const TensorId id = node.inputs[input];
      if (!is_rounded_constant(node, input) || !is_narrow(id) || !runs_in(node, RVDLA_TYPE_FX16))
        return nullptr;
      Reals& values = constants[input] = graph_.tensors[id].real;
      round_to(*formats_[id], graph_.ties, values);
      return &values;
    };
    Evaluation rounded(graph_, adjust, substitute);
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      if (!is_close(outputs_of(rounded.step(samples_[i])), expected_[i])) return false;
    }
    return true;
  }

  bool is_close(const std::vector<Reals>& outputs, const std::vector<Reals>& expected) const {
    const std::vector<Port> ports = graph_.outputs();
    for (std::size_t port = 0; port < ports.size(); ++port) {
      const TensorId id = ports[port].tensor;
      const Range& range = compilation_.ranges[id];
      const std::optional<Format>& stated = graph_.tensors[id].format;
      const double one_step = stated && stated->has_scale() ? stated->step() : 0;
      const double allowed = kTolerance * (double{range.max} - range.min) + one_step;
      for (std::size_t i = 0; i < expected[port].size(); ++i) {
        const bool is_far = !(std::abs(outputs[port][i] - expected[port][i]) <= allowed);
        if (is_far && std::isfinite(expected[port][i])) return false;
      }
    }
    return true;
  }

  const Compilation& compilation_;
  const Graph& graph_;
  std::vector<std::optional<Format>> formats_;  // By tensor, for those that may stay in f32.
  std::vector<Reals> samples_;
  std::vector<std::vector<Reals>> expected_;  // By sample and output.
};

// No format of 16 bits, or of 8, reaches further.
bool is_out_of_reach(const Range& range) { return !(magnitude_of(range) < 0x1p30); }

}  // namespace

void find_wide_tensors(Compilation& compilation) {
  if (compilation.ranges.empty() || compilation.target.newest_loadable == 1) return;
  const Graph& graph = compilation.graph;
  compilation.wide.assign(graph.tensors.size(), false);
  for (TensorId id = 0; id < graph.tensors.size(); ++id) {
    const Tensor& tensor = graph.tensors[id];
    const Range range = tensor.is_constant() ? covering(tensor.real) : compilation.ranges[id];
    compilation.wide[id] = !tensor.format && is_out_of_reach(range);
  }
  if (open_type(compilation) == RVDLA_TYPE_FX16) compilation.wide = Search(compilation).run();
}

}  // namespace rvdla::compiler
