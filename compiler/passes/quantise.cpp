// Constants, from real numbers to elements.

#include <map>
#include <tuple>

#include "compiler/passes/choosing.hpp"
#include "compiler/passes/passes.hpp"
#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

class Quantiser {
 public:
  explicit Quantiser(Compilation& compilation)
      : graph_(compilation.graph), warn_(compilation.warn), uses_(graph_.count_uses()) {}

  void run() {
    for (Node& node : graph_.nodes) {
      auto* conv = node.as<Convolution>();
      if (conv != nullptr && node.inputs.size() > Convolution::kScales) continue;
      if (conv != nullptr && !graph_.format_of(node.output).is_f32()) {
        quantise_convolution(node, *conv);
        continue;
      }
      for (std::size_t i = 0; i < node.inputs.size(); ++i) quantise_operand(node, i);
    }
  }

 private:
  // Replaces an input by its elements. Users of a constant share those only if they want the same
  // format. With `steps`, each position along the first dimension has one.
  void replace(Node& node, std::size_t input, const Format& format,
               const std::vector<double>& steps = {}) {
    const TensorId source = node.inputs[input];
    const auto [entry, is_new] =
        made_.try_emplace({source, format.type, format.step(), format.zero_point, steps});
    if (is_new) entry->second = add_elements(node, graph_.tensors[source], format, steps);
    if (--uses_[source] == 0) graph_.tensors[source].real = Reals();
    node.inputs[input] = entry->second;
  }

  TensorId add_elements(const Node& node, const Tensor& source, const Format& format,
                        const std::vector<double>& steps) {
    const TensorId id = graph_.add_tensor(source.shape, format);
    std::string& elements = graph_.tensors[id].elements;
    // With steps, the model's own elements are a bias in the sums' units.
    const bool is_stated = source.format == format || (!steps.empty() && format == Format::int32());
    if (source.real.empty() ||
        (is_stated && source.elements.size() == graph_.tensors[id].bytes())) {
      elements = source.elements;
      return id;
    }
    const std::size_t each = source.real.size() / std::max<std::size_t>(steps.size(), 1);
    std::uint64_t saturated = 0;
    for (std::size_t at = 0; at < source.real.size(); at += each) {
      const double step = steps.empty() ? format.step() : steps[at / each];
      if (graph_.ties == Ties::ToEven && steps.empty() && format.has_scale()) {
        saturated += quantise(&source.real[at], each, format, graph_.ties, elements);
      } else {
        saturated += quantise(&source.real[at], each, format, step, elements);
      }
    }
    // A quantised model's own padding saturates by design.
    if (saturated != 0 && !(node.as<Pad>() != nullptr && format.has_scale())) {
      warn_(
          fmt::format("{}: {} of {} values saturate at +-{}; the precision needs more integer bits",
                      source.origin.empty() ? node.place : source.origin, saturated,
                      source.real.size(), -format.step() * format.min()));
    }
    return id;
  }

  Format format_for_operand(const Node& node, std::size_t input) const {
    const Tensor& constant = graph_.input_of(node, input);
    const Format& output = graph_.format_of(node.output);
    if (takes_indices(node, input)) return Format::int32();
    if (has_given_formats(node)) return constant.format.value_or(Format::f32());
    if (keeps_format(node) || output.is_f32()) return output;
    if (constant.format && constant.format->type == output.type) return *constant.format;
    if (node.as<Concatenate>() != nullptr || is_conversion(node)) return output;
    return format_for(covering(constant.real), output.type);
  }

  void quantise_operand(Node& node, std::size_t input) {
    if (!graph_.input_of(node, input).real.empty())
      replace(node, input, format_for_operand(node, input));
  }

  void quantise_convolution(Node& node, Convolution& conv) {
    quantise_operand(node, Convolution::kImage);
    const Format in = graph_.format_of(node.inputs[Convolution::kImage]);
    if (in.has_scale()) return quantise_with_scales(node, conv, in);

    const Format out = graph_.format_of(node.output);
    const std::optional<Format> format = fx16_weight_format(graph_, node, in, out);
    if (!format) {
      throw InputError("{}: its inputs, weights and outputs are too far apart in size for fx16",
                       node.place);
    }
    const std::int32_t sum_bits = in.fractional_bits + format->fractional_bits;
    if (sum_bits < out.fractional_bits) coarsen(node.output, sum_bits);
    if (graph_.input_of(node, Convolution::kWeights).is_constant())
      replace(node, Convolution::kWeights, *format);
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

  void quantise_with_scales(Node& node, Convolution& conv, const Format& in) {
    const Tensor& weights = graph_.input_of(node, Convolution::kWeights);
    const Reals& bias = graph_.input_of(node, Convolution::kBias).real;
    const bool is_stated = weights.format && weights.format->is_sa8();
    if (!is_stated) conv.weight_scales = weight_scales_for(weights, bias, in);
    const Format format = is_stated ? *weights.format : Format::sa8(1, 0);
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
    if (in.is_sa8()) {
      replace(node, Convolution::kBias, Format::int32(), sum_steps);
    } else {
      replace_by_long_bias(node, sum_steps);
    }
    node.inputs.push_back(add_scales(graph_, scales));
  }

  // That of sa16 has 64 bits for each output.
  void replace_by_long_bias(Node& node, const std::vector<double>& sum_steps) {
    const Tensor& bias = graph_.input_of(node, Convolution::kBias);
    std::vector<std::int64_t> values(sum_steps.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (bias.elements.size() == values.size() * sizeof(std::int64_t)) {
        values[i] = record_at<std::int64_t>(bias.elements, i * sizeof(std::int64_t));
      } else if (bias.elements.size() == values.size() * sizeof(std::int32_t)) {
        values[i] = Format::int32().element(bias.elements, i);
      } else {
        values[i] = std::llround(std::clamp(bias.real[i] / sum_steps[i], -0x1p47, 0x1p47));
      }
    }
    node.inputs[Convolution::kBias] =
        graph_.add_tensor({static_cast<std::uint32_t>(values.size()), 1, 1, 2}, Format::int32());
    graph_.tensors.back().elements = bytes_of(values);
  }

  // A constant, its format's type, step and zero point, and its steps.
  using Wanted = std::tuple<TensorId, std::uint32_t, double, std::int32_t, std::vector<double>>;

  Graph& graph_;
  const Warn& warn_;
  std::vector<std::size_t> uses_;
  std::map<Wanted, TensorId> made_;
};

}  // namespace

void quantise_constants(Compilation& compilation) { Quantiser(compilation).run(); }

}  // namespace rvdla::compiler
