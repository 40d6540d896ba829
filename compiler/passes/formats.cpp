// The formats of the tensors that the network computes.

#include <utility>

#include "compiler/passes/choosing.hpp"
#include "compiler/passes/passes.hpp"

namespace rvdla::compiler {
namespace {

constexpr std::size_t kMaxSamples = 512;

// Of the transforms that have one whatever their input.
std::optional<Format> fixed_format(const Node& node, std::uint32_t type) {
  const std::uint32_t kernel = node.as<Transform>() != nullptr ? node.as<Transform>()->kernel : 0;
  const bool positive = kernel == RVDLA_KERNEL_SIGM || kernel == RVDLA_KERNEL_SOFTMAX;
  if (!positive && kernel != RVDLA_KERNEL_TANH && kernel != RVDLA_KERNEL_L2_NORMALIZE)
    return std::nullopt;
  if (type == RVDLA_TYPE_FX16) return Format::fx16(15);
  return positive ? Format::sa8(0x1p-8F, INT8_MIN) : Format::sa8(0x1p-7F, 0);
}

// A format that the model states after a mere rearrangement holds before it too.
void spread_back(Graph& graph) {
  const std::vector<std::size_t> uses = graph.count_uses();
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    std::optional<Format>& format = graph.tensors[node->inputs[0]].format;
    if (!format && keeps_format(*node) && uses[node->inputs[0]] == 1)
      format = graph.tensors[node->output].format;
  }
}

bool leaves_formats_open(const Graph& graph) {
  return !graph.tensors[graph.input.tensor].format ||
         std::any_of(graph.nodes.begin(), graph.nodes.end(), [&graph](const Node& node) {
           return !graph.tensors[node.output].format && !keeps_format(node) &&
                  !fixed_format(node, RVDLA_TYPE_FX16);
         });
}

class Chooser {
 public:
  explicit Chooser(Compilation& compilation)
      : compilation_(compilation), graph_(compilation.graph) {
    std::optional<std::uint32_t> stated;
    const std::vector<std::size_t> uses = graph_.count_uses();
    for (TensorId id = 0; id < uses.size(); ++id) {
      const Tensor& tensor = graph_.tensors[id];
      if (uses[id] != 0 && tensor.format && !tensor.is_constant()) stated = tensor.format->type;
    }
    if (stated && compilation.element_type && stated != compilation.element_type) {
      throw InputError("the network is already quantised as {}; leave out --precision",
                       stated == RVDLA_TYPE_SA8 ? "sa8" : "fx16");
    }
    type_ = stated.value_or(compilation.element_type.value_or(RVDLA_TYPE_FX16));
  }

  void run() {
    std::optional<Format>& input = graph_.tensors[graph_.input.tensor].format;
    if (!input) input = measured(graph_.input.tensor);
    for (Node& node : std::exchange(graph_.nodes, {})) add(std::move(node));
  }

 private:
  // Inputs that calibration did not see may go further. In fx16 there is room for that.
  Format measured(TensorId id) const {
    const Range& range = compilation_.ranges[id];
    const float margin = type_ == RVDLA_TYPE_FX16 ? 2 : 1;
    constexpr float kLargest = 1e30F;
    return format_for(
        {std::max(margin * range.min, -kLargest), std::min(margin * range.max, kLargest)}, type_);
  }

  TensorId add_conversion(const Node& beside, std::string_view suffix, TensorId from, TensorId to) {
    graph_.nodes.push_back({fmt::format("{}.{}", beside.name, suffix),
                            beside.place,
                            Transform{},
                            {from},
                            to,
                            {},
                            beside.stage});
    return to;
  }

  // The fx16 format that holds all of another's range.
  static Format widened(const Format& format) {
    return Format::fx16(fractional_bits_for(format.step() * UINT8_MAX, 16));
  }

  void add(Node node) {
    const TensorId output = node.output;
    std::optional<Format>& format = graph_.tensors[output].format;
    if (!format)
      format = keeps_format(node) ? graph_.input_of(node).format : fixed_format(node, type_);
    if (!format) format = measured(output);

    // What the kernel writes, if that cannot be the output itself.
    std::optional<Format> own;
    if (keeps_format(node)) own = graph_.input_of(node).format;
    if (node.as<Lrn>() != nullptr && type_ == RVDLA_TYPE_SA8) {
      const Tensor& input = graph_.input_of(node);
      node.inputs[0] =
          add_conversion(node, "widen", node.inputs[0],
                         graph_.add_tensor(input.shape, widened(input.format.value())));
      own = widened(*format);
    }
    if (own && own != format) node.output = graph_.add_tensor(graph_.tensors[output].shape, own);
    graph_.nodes.push_back(node);
    if (node.output != output) add_conversion(node, "rescale", node.output, output);
  }

  Compilation& compilation_;
  Graph& graph_;
  std::uint32_t type_;
};

}  // namespace

void calibrate(Compilation& compilation) {
  Graph& graph = compilation.graph;
  spread_back(graph);
  if (!leaves_formats_open(graph)) return;
  const Samples& samples = compilation.samples;
  if (samples.count == 0) {
    throw InputError(
        "the network is in floating point, so quantising it needs inputs: give --calibrate FILE");
  }
  compilation.reference = graph;
  compilation.ranges.assign(graph.tensors.size(), {0, 0});
  const std::size_t count = std::min(samples.count, kMaxSamples);
  for (std::size_t i = 0; i < count; ++i) {
    const std::vector<Reals> values = evaluate(graph, samples.get(i * samples.count / count));
    for (TensorId id = 0; id < values.size(); ++id) {
      compilation.ranges[id] =
          covering(values[id].data(), values[id].size(), compilation.ranges[id]);
    }
  }
  for (const Node& node : graph.nodes) {
    if (!std::isfinite(magnitude_of(compilation.ranges[node.output]))) {
      throw InputError("{}: in calibration it gives values that are not finite", node.place);
    }
  }
}

void choose_formats(Compilation& compilation) { Chooser(compilation).run(); }

}  // namespace rvdla::compiler
