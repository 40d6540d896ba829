// Constants, from real numbers to elements.

#include "compiler/passes/choosing.hpp"
#include "compiler/passes/passes.hpp"
#include "models/dla/timing/geometry.hpp"
#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

TensorId add_scales(Graph& graph, const std::vector<rvdla_scale>& scales) {
  const TensorId id =
      graph.add_tensor({static_cast<std::uint32_t>(scales.size()), 1, 1, 2}, Format::int32());
  graph.tensors[id].elements = bytes_of(scales);
  return id;
}

class Quantiser {
 public:
  explicit Quantiser(Compilation& compilation)
      : graph_(compilation.graph), warn_(compilation.warn), uses_(graph_.count_uses()) {}

  void run() {
    for (Node& node : graph_.nodes) {
      if (auto* conv = node.as<Convolution>()) {
        if (node.inputs.size() <= Convolution::kScales) quantise_convolution(node, *conv);
        continue;
      }
      for (std::size_t i = 0; i < node.inputs.size(); ++i) {
        quantise_operand(node, i,
                         node.as<Pad>() != nullptr ? graph_.tensors[node.output].format
                                                   : graph_.input_of(node, i).format);
      }
    }
  }

 private:
  // Replaces an input by its elements. Each user of a constant gets its own, since their formats
  // may differ. With `steps`, each position along the first dimension has one.
  void replace(Node& node, std::size_t input, const Format& format,
               const std::vector<double>& steps = {}) {
    Tensor& source = graph_.tensors[node.inputs[input]];
    const TensorId id = graph_.add_tensor(source.shape, format);
    std::string& elements = graph_.tensors[id].elements;
    const std::size_t each = source.real.size() / std::max<std::size_t>(steps.size(), 1);
    std::uint64_t saturated = 0;
    elements = source.elements;
    for (std::size_t at = 0; source.elements.empty() && at < source.real.size(); at += each) {
      saturated += quantise(&source.real[at], each, format,
                            steps.empty() ? format.step() : steps[at / each], elements);
    }
    if (saturated != 0) {
      warn_(
          fmt::format("{}: {} of {} values saturate at +-{}; the precision needs more integer bits",
                      source.origin.empty() ? node.place : source.origin, saturated,
                      source.real.size(), -format.step() * format.min()));
    }
    if (--uses_[node.inputs[input]] == 0) source.real = Reals();
    node.inputs[input] = id;
  }

  void quantise_operand(Node& node, std::size_t input, const std::optional<Format>& stated) {
    const Reals& values = graph_.input_of(node, input).real;
    if (values.empty()) return;
    const std::uint32_t type = graph_.format_of(node.output).type;
    replace(node, input,
            stated && stated->type == type
                ? *stated
                : format_for(covering(values.data(), values.size()), type));
  }

  void quantise_convolution(Node& node, Convolution& conv) {
    quantise_operand(node, Convolution::kImage, graph_.input_of(node).format);
    const Format in = graph_.format_of(node.inputs[Convolution::kImage]);
    if (in.is_sa8()) return quantise_sa8(node, conv, in);

    const Tensor& weights = graph_.input_of(node, Convolution::kWeights);
    const Reals& bias = graph_.input_of(node, Convolution::kBias).real;
    const std::int32_t out_bits = graph_.format_of(node.output).fractional_bits;
    // The sums' fractional bits must hold the bias, and be from 0 to 47 more than the output's.
    Format format = weights.format.value_or(Format::int32());
    if (format.type != RVDLA_TYPE_FX16) {
      format = format_for(covering(weights.real.data(), weights.real.size()), RVDLA_TYPE_FX16);
      const std::int32_t sum_bits = std::min(
          fractional_bits_for(magnitude_of(covering(bias.data(), bias.size())), 32), out_bits + 47);
      format.fractional_bits =
          std::max(std::min(format.fractional_bits, sum_bits - in.fractional_bits), -16);
    }
    const std::int32_t sum_bits = in.fractional_bits + format.fractional_bits;
    if (sum_bits < out_bits) coarsen(node.output, sum_bits);
    if (sum_bits < -16 || sum_bits > out_bits + 47) {
      throw InputError("{}: its inputs, weights and outputs are too far apart in size for fx16",
                       node.place);
    }
    if (weights.is_constant()) replace(node, Convolution::kWeights, format);
    replace(node, Convolution::kBias, Format::int32(sum_bits));
  }

  // Also for the tensors that take their format from this one.
  void coarsen(TensorId id, std::int32_t fractional_bits) {
    graph_.tensors[id].format = Format::fx16(fractional_bits);
    for (const Node& node : graph_.nodes) {
      if (node.inputs[0] == id && keeps_format(node)) coarsen(node.output, fractional_bits);
    }
  }

  // Symmetric, and coarse enough for the bias to fit.
  static std::vector<float> weight_scales_for(const Tensor& weights, const Reals& bias,
                                              const Format& in) {
    const std::size_t terms = weights.shape.stride(0);
    std::vector<float> scales;
    for (std::size_t output = 0; output < bias.size(); ++output) {
      const double largest = magnitude_of(covering(&weights.real[output * terms], terms));
      scales.push_back(static_cast<float>(
          std::max({largest / INT8_MAX, std::abs(bias[output]) / in.step() * 0x1p-30, 1e-30})));
    }
    return scales;
  }

  void quantise_sa8(Node& node, Convolution& conv, const Format& in) {
    const Tensor& weights = graph_.input_of(node, Convolution::kWeights);
    const Reals& bias = graph_.input_of(node, Convolution::kBias).real;
    if (!weights.format) conv.weight_scales = weight_scales_for(weights, bias, in);
    const Format format = weights.format.value_or(Format::sa8(1, 0));
    conv.weight_scales.resize(bias.size(), format.scale);

    std::vector<double> sum_steps;
    std::vector<rvdla_scale> scales;
    for (const float scale : conv.weight_scales) {
      sum_steps.push_back(conv.rounds_scale_product ? in.scale * scale : in.step() * scale);
      scales.push_back(scale_of(sum_steps.back() / graph_.format_of(node.output).step()));
    }
    if (weights.is_constant())
      replace(node, Convolution::kWeights, format,
              {conv.weight_scales.begin(), conv.weight_scales.end()});
    replace(node, Convolution::kBias, Format::int32(), sum_steps);
    node.inputs.push_back(add_scales(graph_, scales));
  }

  Graph& graph_;
  const Warn& warn_;
  std::vector<std::size_t> uses_;
};

// TensorFlow Lite divides the multiplier itself by the count, keeping what bits it can.
rvdla_scale divided(rvdla_scale scale, std::uint64_t count) {
  const int shift = std::min(63 - __builtin_clzll(count), 31 + scale.exponent);
  return {static_cast<std::int32_t>(
              (std::uint64_t{static_cast<std::uint32_t>(scale.multiplier)} << shift) / count),
          scale.exponent - shift};
}

}  // namespace

// A mean is a depthwise convolution whose weights are all the same.
void lower_means(Compilation& compilation) {
  Graph& graph = compilation.graph;
  for (Node& node : graph.nodes) {
    if (node.as<Mean>() == nullptr) continue;
    const Shape from = graph.input_of(node).shape;
    const std::uint32_t channels = from[kChannels];
    const std::uint64_t count = std::uint64_t{from[kHeight]} * from[kWidth];
    const Shape weights{channels, from[kHeight], from[kWidth], 1};
    Convolution conv;
    conv.window = dla::window_of({from[kHeight], from[kHeight]}, {from[kWidth], from[kWidth]});
    conv.groups = channels;
    node.operation = conv;
    const Format in = graph.format_of(node.inputs[0]);
    if (!in.is_sa8()) {
      node.inputs.push_back(
          graph.add_constant(weights, Reals(weights.elements(), 1 / static_cast<float>(count))));
      node.inputs.push_back(graph.add_constant({channels, 1, 1, 1}, Reals(channels)));
      continue;
    }
    node.inputs.push_back(graph.add_tensor(weights, Format::sa8(1, 0)));
    graph.tensors.back().elements.assign(weights.elements(), 1);
    node.inputs.push_back(graph.add_tensor({channels, 1, 1, 1}, Format::int32()));
    graph.tensors.back().elements.assign(graph.tensors.back().bytes(), 0);
    const rvdla_scale scale =
        divided(scale_of(in.step() / graph.format_of(node.output).step()), count);
    node.inputs.push_back(add_scales(graph, std::vector(channels, scale)));
  }
}

void quantise_constants(Compilation& compilation) { Quantiser(compilation).run(); }

}  // namespace rvdla::compiler
