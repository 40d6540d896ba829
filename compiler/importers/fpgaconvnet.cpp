#include "compiler/importers/fpgaconvnet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/target/folding.hpp"
#include "models/dla/timing/geometry.hpp"

namespace rvdla::compiler {
namespace {

namespace protos = fpgaconvnet::protos;

constexpr std::uint32_t kMaxFactor = 1024;
constexpr std::uint32_t kMaxMegahertz = 4000;

const char* kind_of(const protos::LayerParameter& layer) {
  if (layer.has_conv()) return "conv";
  if (layer.has_pool()) return "pool";
  if (layer.has_lrn()) return "lrn";
  return "layer";
}

class Importer {
 public:
  Importer(const Descriptor& descriptor, const Warn& warn)
      : descriptor_(descriptor), network_(descriptor.network), warn_(warn) {}

  Graph import() {
    if (network_.layer().empty())
      throw InputError("{}: the descriptor has no layers", descriptor_.path);
    if (network_.layer_size() > static_cast<int>(kMaxNodes)) {
      throw InputError("{}: it has {} layers, and the limit is {}", descriptor_.path,
                       network_.layer_size(), kMaxNodes);
    }
    read_precision();
    read_system();
    for (int index = 0; index < network_.layer_size(); ++index) add_layer(index);
    graph_.is_descriptor = true;
    for (Port* port : {&graph_.input, &graph_.output}) {
      const Shape& shape = graph_.tensors[port->tensor].shape;
      port->shape.assign(shape.begin(), shape.end());
      port->host_type = RVDLA_HOST_TYPE_FIXED;
    }
    return std::move(graph_);
  }

 private:
  void read_system() {
    place_ = descriptor_.place_of(protos::Network::kFrequencyFieldNumber);
    if (network_.has_frequency())
      graph_.accelerator_hz =
          Hertz{1000000} * checked("frequency", true, network_.frequency(), 1, kMaxMegahertz);
    graph_.reconfigured = network_.allow_runtime_reconfiguration();
    place_ = descriptor_.place_of(protos::Network::kNumFpgaAvailableFieldNumber);
    checked(graph_.reconfigured ? "with allow_runtime_reconfiguration, num_fpga_available"
                                : "num_fpga_available",
            true, network_.num_fpga_available(), 1, graph_.reconfigured ? 1 : kMaxSize);
    place_ = descriptor_.place_of(protos::Network::kOptimizerOptionsFieldNumber);
    const protos::OptimizerOptions& options = network_.optimizer_options();
    for (const auto& [field, share] : {std::pair("dsp_threshold", options.dsp_threshold()),
                                       {"bram_threshold", options.bram_threshold()}}) {
      if (!(share > 0 && share <= 1))
        throw InputError("{}: {} is {}, but must be above 0 and at most 1", place_, field, share);
    }
  }

  // Data only move forwards, so neither number can fall.
  std::size_t stage_of(int index) const {
    const protos::LayerParameter& layer = network_.layer(index);
    const protos::LayerParameter& before =
        index == 0 ? protos::LayerParameter::default_instance() : network_.layer(index - 1);
    checked(fmt::format("with num_fpga_available {}, fpga_id", network_.num_fpga_available()), true,
            layer.fpga_id(), before.fpga_id(), network_.num_fpga_available() - 1);
    checked(graph_.reconfigured ? "bitstream_id"
                                : "without allow_runtime_reconfiguration, bitstream_id",
            true, layer.bitstream_id(), before.bitstream_id(), graph_.reconfigured ? kMaxSize : 0);
    if (index == 0) return 0;
    const std::size_t stage =
        graph_.nodes.back().stage +
        (layer.fpga_id() != before.fpga_id() || layer.bitstream_id() != before.bitstream_id());
    if (!graph_.reconfigured && stage == RVDLA_LINK_MAX_ENGINES) {
      throw InputError(
          "{}: fpga_id takes more than {} values, which is as many engines as there can be", place_,
          stage);
    }
    return stage;
  }

  void read_precision() {
    const protos::Precision& precision = network_.default_precision();
    const std::uint64_t integer = precision.integer_bits();
    if (integer < 1 || integer + precision.fractional_bits() != 16) {
      throw InputError(
          "{}: integer_bits ({}) and fractional_bits ({}) must sum to 16, with at least 1 integer "
          "bit for the sign",
          descriptor_.place_of(protos::Network::kDefaultPrecisionFieldNumber), integer,
          precision.fractional_bits());
    }
    format_ = Format::fx16(static_cast<std::int32_t>(precision.fractional_bits()));
  }

  std::uint32_t checked(std::string_view field, bool present, std::uint32_t value,
                        std::uint32_t min = 1, std::uint32_t max = kMaxSize) const {
    if (!present) throw InputError("{}: {} is missing", place_, field);
    if (value < min || value > max) {
      throw InputError("{}: {} is {}, but must be from {} to {}", place_, field, value, min, max);
    }
    return value;
  }

  Factor factor(const char* field, bool present, std::uint32_t value, std::uint32_t most) const {
    if (!present) return {std::nullopt, field};
    return {checked(field, true, value, 1, std::min(most, kMaxFactor)), field};
  }

  template <typename Parameters>
  Folding channel_folding(const Parameters& layer, const Shape& input) const {
    Folding folding;
    folding.lanes = factor("channel_folding_factor", layer.has_channel_folding_factor(),
                           layer.channel_folding_factor(), input[kChannels]);
    return folding;
  }

  void warn_if_differs(std::string_view field, bool present, std::uint32_t stated,
                       std::uint32_t actual) const {
    if (!present || stated == actual) return;
    warn_(fmt::format("{}: {} is {}, but the layers make it {}, which is used", place_, field,
                      stated, actual));
  }

  TensorId add_tensor(std::int64_t height, std::int64_t width, std::uint32_t channels) {
    if (height > kMaxSize || width > kMaxSize ||
        static_cast<std::uint64_t>(height * width) * channels > kMaxElements) {
      throw InputError(
          "{}: a tensor of {} x {} x {} is too large; the limits are {} a side and {} in all",
          place_, height, width, channels, kMaxSize, kMaxElements);
    }
    return graph_.add_tensor(
        {1, static_cast<std::uint32_t>(height), static_cast<std::uint32_t>(width), channels},
        format_);
  }

  void add_layer(int index) {
    const protos::LayerParameter& layer = network_.layer(index);
    Node node;
    node.name = fmt::format("{}{}", kind_of(layer), index);
    node.place = place_ = fmt::format(
        "{}: {}", descriptor_.place_of(protos::Network::kLayerFieldNumber, index), node.name);
    if (layer.params_case() == protos::LayerParameter::PARAMS_NOT_SET) {
      throw InputError("{}: a layer needs one of conv, pool and lrn", place_);
    }
    node.stage = stage_of(index);

    if (index == 0) {
      const auto height = checked("input_height", layer.has_input_height(), layer.input_height());
      const auto width = checked("input_width", layer.has_input_width(), layer.input_width());
      const auto channels = checked("num_inputs", layer.has_num_inputs(), layer.num_inputs());
      graph_.input.tensor = graph_.output.tensor = add_tensor(height, width, channels);
    }
    const Shape input = graph_.tensors[graph_.output.tensor].shape;
    warn_if_differs("input_height", layer.has_input_height(), layer.input_height(), input[kHeight]);
    warn_if_differs("input_width", layer.has_input_width(), layer.input_width(), input[kWidth]);
    warn_if_differs("num_inputs", layer.has_num_inputs(), layer.num_inputs(), input[kChannels]);

    if (!layer.has_conv())
      warn_if_differs("num_outputs", layer.has_num_outputs(), layer.num_outputs(),
                      input[kChannels]);

    node.inputs = {graph_.output.tensor};
    if (layer.has_conv()) {
      node.output = add_convolution(layer, input, node);
    } else if (layer.has_pool()) {
      node.output = add_pooling(layer.pool(), input, node);
    } else {
      node.output = add_lrn(layer.lrn(), input, node);
    }
    if (layer.activation() == protos::LayerParameter::Relu) node.range = Range::relu();
    graph_.output.tensor = node.output;
    graph_.nodes.push_back(std::move(node));
  }

  TensorId add_convolution(const protos::LayerParameter& layer, const Shape& input, Node& node) {
    const protos::ConvolutionParameter& conv = layer.conv();
    const auto outputs = checked("num_outputs", layer.has_num_outputs(), layer.num_outputs());
    const auto kernel = checked("kernel_size", conv.has_kernel_size(), conv.kernel_size());
    const auto stride = checked("stride", true, conv.stride());
    const auto pad = checked("pad", true, conv.pad(), 0);
    const auto groups = checked("group", true, conv.group());
    if (input[kChannels] % groups != 0 || outputs % groups != 0) {
      throw InputError("{}: group is {}, but must divide both the {} inputs and the {} outputs",
                       place_, groups, input[kChannels], outputs);
    }
    const dla::Axis y{input[kHeight], kernel, stride, 1, pad, pad};
    const dla::Axis x{input[kWidth], kernel, stride, 1, pad, pad};
    if (y.outputs() == 0 || x.outputs() == 0) {
      throw InputError("{}: kernel_size is {}, but the padded input is only {} x {}", place_,
                       kernel, input[kHeight] + 2 * pad, input[kWidth] + 2 * pad);
    }
    const std::uint64_t weights =
        std::uint64_t{kernel} * kernel * (input[kChannels] / groups) * outputs;
    if (weights > kMaxElements || (weights_ += weights) > kMaxWeights) {
      throw InputError("{}: the weights are too large; the limits are {} a layer and {} in all",
                       place_, kMaxElements, kMaxWeights);
    }

    Convolution result;
    result.window = dla::window_of(y, x);
    result.groups = groups;
    Folding folding;
    folding.workers =
        factor("worker_factor", conv.has_worker_factor(), conv.worker_factor(), input[kChannels]);
    folding.convolvers = factor("conv_folding_factor", conv.has_conv_folding_factor(),
                                conv.conv_folding_factor(), outputs);
    folding.multipliers = factor("kernel_folding_factor", conv.has_kernel_folding_factor(),
                                 conv.kernel_folding_factor(), kernel * kernel);
    folding.storage =
        storage_of(conv, input, outputs, std::max(y.input * x.input, y.outputs() * x.outputs()));
    node.operation = std::move(result);
    node.annotation = std::move(folding);
    node.inputs.push_back(
        graph_.add_tensor({outputs, kernel, kernel, input[kChannels] / groups}, format_));
    node.inputs.push_back(graph_.add_tensor({outputs, 1, 1, 1}));
    return add_tensor(y.outputs(), x.outputs(), outputs);
  }

  WeightStorage storage_of(const protos::ConvolutionParameter& conv, const Shape& input,
                           std::uint32_t outputs, std::uint32_t pixels) const {
    const std::uint32_t all = input[kChannels] * outputs;
    const std::uint32_t at_once =
        std::max(conv.worker_factor(), 1U) * std::max(conv.conv_folding_factor(), 1U);
    const std::uint32_t kernels =
        conv.has_bram_factor() ? checked("bram_factor", true, conv.bram_factor(), at_once, all)
                               : all;
    const std::uint32_t look_ahead = checked("look_ahead", true, conv.look_ahead(), 1, pixels);
    if (kernels < all / conv.group()) {
      if (!conv.should_fit_on_chip()) return {Residency::Streamed, kernels, look_ahead};
      warn_(fmt::format(
          "{}: should_fit_on_chip keeps all {} kernels on chip, though bram_factor is {}", place_,
          all / conv.group(), kernels));
    }
    const bool required = conv.should_fit_on_chip() || conv.has_bram_factor();
    return {required ? Residency::OnChip : Residency::OnChipIfRoom, 0,
            look_ahead > 1 ? look_ahead : 0};
  }

  double checked_real(std::string_view field, bool present, double value, bool zero_allowed) const {
    if (!present) throw InputError("{}: {} is missing", place_, field);
    if (std::isfinite(value) && (value > 0 || (value == 0 && zero_allowed))) return value;
    throw InputError("{}: {} is {:g}, but must be finite and {}", place_, field, value,
                     zero_allowed ? "0 or more" : "above 0");
  }

  TensorId add_lrn(const protos::LrnParameter& lrn, const Shape& input, Node& node) {
    constexpr std::uint32_t kMaxWindow = 255;  // Its square is the most that a sum can have.
    Lrn result;
    result.within_channel = lrn.norm_region() == protos::LrnParameter::WITHIN_CHANNEL;
    result.size = checked("local_size", lrn.has_local_size(), lrn.local_size(), 1,
                          result.within_channel ? kMaxWindow : kMaxSize);
    if (result.size % 2 == 0)
      throw InputError("{}: local_size is {}, but must be odd", place_, result.size);
    result.alpha = checked_real("alpha", lrn.has_alpha(), lrn.alpha(), true);
    result.beta = checked_real("beta", lrn.has_beta(), lrn.beta(), true);
    result.k = checked_real("k", true, lrn.k(), false);
    if (lrn.approx_method() == protos::LrnParameter::BINOMIAL) {
      result.degree = checked("approx_degree", true, lrn.approx_degree(), 1, RVDLA_DLA_MAX_DEGREE);
    } else if (lrn.approx_degree() != 1) {
      warn_(fmt::format("{}: approx_degree has no effect with approx_method LUT", place_));
    }
    node.annotation = channel_folding(lrn, input);
    node.operation = result;
    return graph_.add_tensor(input, format_);
  }

  TensorId add_pooling(const protos::PoolingParameter& pool, const Shape& input, Node& node) {
    const std::int64_t dim = checked("dim", pool.has_dim(), pool.dim());
    const std::int64_t stride = pool.has_stride() ? checked("stride", true, pool.stride()) : dim;
    // The number of windows is rounded up, so the last may hang over the edge.
    const auto axis = [&](std::int64_t size) {
      const std::int64_t overhang = ((dim - size) % stride + stride) % stride;
      const dla::Axis result{size, dim, stride, 1, 0, overhang};
      if (result.outputs() == 0 || overhang >= dim) {
        throw InputError("{}: dim {} with stride {} leaves {} on an input of {}", place_, dim,
                         stride, result.outputs() == 0 ? "no window" : "an empty last window",
                         size);
      }
      return result;
    };
    const dla::Axis y = axis(input[kHeight]);
    const dla::Axis x = axis(input[kWidth]);
    node.operation =
        Pooling{dla::window_of(y, x),
                pool.type() == protos::PoolingParameter::Max ? RVDLA_POOL_MAX : RVDLA_POOL_AVERAGE};
    node.annotation = channel_folding(pool, input);
    return add_tensor(y.outputs(), x.outputs(), input[kChannels]);
  }

  const Descriptor& descriptor_;
  const protos::Network& network_;
  const Warn& warn_;
  std::string place_;  // Of the field or layer in hand.
  Format format_;
  std::uint64_t weights_ = 0;
  Graph graph_;
};

}  // namespace

Graph import_fpgaconvnet(const Descriptor& descriptor, const Warn& warn) {
  return Importer(descriptor, warn).import();
}

}  // namespace rvdla::compiler
