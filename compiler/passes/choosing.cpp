#include "compiler/passes/choosing.hpp"

#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

bool has_scale(const Tensor& tensor) { return tensor.format && tensor.format->has_scale(); }

bool needs_range(const Graph& graph, const Node& node) {
  if (graph.tensors[node.output].format) return false;
  // What is looked up in a table of reals has no format to inherit.
  if (only_selects(node)) return graph.input_of(node).is_constant();
  const std::optional<Format>& input = graph.input_of(node).format;
  if (input && input->type != RVDLA_TYPE_FX16) return true;
  return !keeps_format(node) && !fixed_format(node, RVDLA_TYPE_FX16);
}

}  // namespace

bool is_quantised(const Graph& graph) {
  for (const Port& port : graph.inputs()) {
    if (port.host_type == RVDLA_HOST_TYPE_FLOAT32 && has_scale(graph.tensors[port.tensor]))
      return true;
  }
  return std::any_of(graph.nodes.begin(), graph.nodes.end(), [&graph](const Node& node) {
    const bool moves =
        only_selects(node) || node.as<Pad>() != nullptr || node.as<Concatenate>() != nullptr;
    const Tensor& output = graph.tensors[node.output];
    return has_scale(output) && !(moves && output.format == graph.input_of(node).format);
  });
}

bool leaves_formats_open(const Graph& graph) {
  for (const TensorId id : graph.sources()) {
    if (!graph.tensors[id].format) return true;
  }
  return std::any_of(graph.nodes.begin(), graph.nodes.end(),
                     [&graph](const Node& node) { return needs_range(graph, node); });
}

std::uint32_t open_type(const Compilation& compilation) {
  if (compilation.element_type) return *compilation.element_type;
  if (!is_quantised(compilation.graph)) return RVDLA_TYPE_FX16;
  return compilation.target.newest_loadable > 1 ? RVDLA_TYPE_F32 : RVDLA_TYPE_SA8;
}

// Inputs that calibration did not see may go further. In fx16 there is room for that.
Format measured_format(const Compilation& compilation, TensorId id, std::uint32_t type) {
  constexpr float kLargest = 1e30F;
  const Range& range = compilation.ranges.at(id);
  const float margin = type == RVDLA_TYPE_FX16 ? 2 : 1;
  return format_for(
      {std::max(margin * range.min, -kLargest), std::min(margin * range.max, kLargest)}, type);
}

// The sums' fractional bits must hold the bias, and be at most 47 more than the output's.
std::optional<Format> fx16_weight_format(const Graph& graph, const Node& node, const Format& in,
                                         const Format& out) {
  constexpr std::int32_t kLeastBits = -16;
  const std::int32_t most_sum_bits = out.fractional_bits + 47;
  const Tensor& weights = graph.input_of(node, Convolution::kWeights);
  Format format = weights.format.value_or(Format::int32());
  if (format.type != RVDLA_TYPE_FX16) {
    const Reals& bias = graph.input_of(node, Convolution::kBias).real;
    const std::int32_t sum_bits =
        std::min(fractional_bits_for(magnitude_of(covering(bias)), 32), most_sum_bits);
    format = format_for(covering(weights.real), RVDLA_TYPE_FX16);
    format.fractional_bits =
        std::max(std::min(format.fractional_bits, sum_bits - in.fractional_bits), kLeastBits);
  }
  const std::int32_t sum_bits = in.fractional_bits + format.fractional_bits;
  if (sum_bits < kLeastBits || sum_bits > most_sum_bits) return std::nullopt;
  return format;
}

TensorId add_scales(Graph& graph, const std::vector<rvdla_scale>& scales) {
  const TensorId id =
      graph.add_tensor({static_cast<std::uint32_t>(scales.size()), 1, 1, 2}, Format::int32());
  graph.tensors[id].elements = bytes_of(scales);
  return id;
}

}  // namespace rvdla::compiler
