#include "compiler/importers/fpgaconvnet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "models/dla/timing/geometry.hpp"
#include "spec/fpgaconvnet.pb.h"
#include "spec/registers.h"
#include "support/text_proto.hpp"

namespace rvdla::compiler {
namespace {

namespace protos = fpgaconvnet::protos;

// Sizes are 16-bit fields of the accelerator's commands.
constexpr std::uint32_t kMaxSize = 0xffff;
constexpr std::uint32_t kMaxFactor = 1024;
constexpr std::uint64_t kMaxElements = RVDLA_EXTERNAL_MAX_BYTES / dla::kElementBytes;

class Importer {
 public:
  Importer(const std::string& text, const std::string& path, const Warn& warn)
      : path_(path), warn_(warn) {
    parse_text_proto(text, path, network_, &places_);
  }

  // The whole descriptor is checked before any weights are read.
  Graph import(WeightSource& weights, Hertz clock_hz) {
    if (network_.layer().empty()) throw InputError("{}: the descriptor has no layers", path_);
    read_precision();
    for (int index = 0; index < network_.layer_size(); ++index) add_layer(index);
    warn_of_unused_fields(clock_hz);
    const bool only = std::count_if(network_.layer().begin(), network_.layer().end(),
                                    [](const auto& layer) { return layer.has_conv(); }) == 1;
    for (Node& node : graph_.nodes) load_weights(node, only, weights);
    return std::move(graph_);
  }

 private:
  std::string place_of(int field, int index) const {
    const auto place =
        places_.GetLocation(protos::Network::descriptor()->FindFieldByNumber(field), index);
    return fmt::format("{}:{}:{}", path_, place.line + 1, place.column + 1);
  }

  void read_precision() {
    const protos::Precision& precision = network_.default_precision();
    const std::uint64_t integer = precision.integer_bits();
    if (integer < 1 || integer + precision.fractional_bits() != 16) {
      throw InputError(
          "{}: integer_bits ({}) and fractional_bits ({}) must sum to 16, with at least 1 integer "
          "bit for the sign",
          place_of(protos::Network::kDefaultPrecisionFieldNumber, -1), integer,
          precision.fractional_bits());
    }
    quantisation_.fractional_bits = precision.fractional_bits();
  }

  std::uint32_t checked(std::string_view field, bool present, std::uint32_t value,
                        std::uint32_t min = 1, std::uint32_t max = kMaxSize) const {
    if (!present) throw InputError("{}: {} is missing", place_, field);
    if (value < min || value > max) {
      throw InputError("{}: {} is {}, but must be from {} to {}", place_, field, value, min, max);
    }
    return value;
  }

  Factor factor(const char* field, bool present, std::uint32_t value) const {
    if (!present) return {std::nullopt, field};
    return {checked(field, true, value, 1, kMaxFactor), field};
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
      throw InputError("{}: a tensor of {} x {} x {} is too large for any memory", place_, height,
                       width, channels);
    }
    const Shape shape{static_cast<std::uint32_t>(height), static_cast<std::uint32_t>(width),
                      channels};
    return graph_.add_tensor({shape, quantisation_});
  }

  void add_layer(int index) {
    const protos::LayerParameter& layer = network_.layer(index);
    const char* kind = layer.has_conv() ? "conv" : layer.has_pool() ? "pool" : "layer";
    Node node;
    node.name = fmt::format("{}{}", layer.has_lrn() ? "lrn" : kind, index);
    node.place = place_ =
        fmt::format("{}: {}", place_of(protos::Network::kLayerFieldNumber, index), node.name);
    if (layer.has_lrn()) throw InputError("{}: LRN layers are not supported", place_);
    if (!layer.has_conv() && !layer.has_pool()) {
      throw InputError("{}: a layer needs one of conv and pool", place_);
    }

    if (index == 0) {
      const auto height = checked("input_height", layer.has_input_height(), layer.input_height());
      const auto width = checked("input_width", layer.has_input_width(), layer.input_width());
      const auto channels = checked("num_inputs", layer.has_num_inputs(), layer.num_inputs());
      graph_.input = graph_.output = add_tensor(height, width, channels);
    }
    const Shape input = graph_.tensors[graph_.output].shape;
    warn_if_differs("input_height", layer.has_input_height(), layer.input_height(), input.height);
    warn_if_differs("input_width", layer.has_input_width(), layer.input_width(), input.width);
    warn_if_differs("num_inputs", layer.has_num_inputs(), layer.num_inputs(), input.channels);

    node.inputs = {graph_.output};
    node.output =
        layer.has_conv() ? add_convolution(layer, input, node) : add_pooling(layer, input, node);
    if (layer.activation() == protos::LayerParameter::Relu) node.activation = Activation::Relu;
    graph_.output = node.output;
    graph_.nodes.push_back(std::move(node));
  }

  TensorId add_convolution(const protos::LayerParameter& layer, const Shape& input, Node& node) {
    const protos::ConvolutionParameter& conv = layer.conv();
    const auto outputs = checked("num_outputs", layer.has_num_outputs(), layer.num_outputs());
    const auto kernel = checked("kernel_size", conv.has_kernel_size(), conv.kernel_size());
    const auto stride = checked("stride", true, conv.stride());
    const auto pad = checked("pad", true, conv.pad(), 0);
    const auto groups = checked("group", true, conv.group());
    if (input.channels % groups != 0 || outputs % groups != 0) {
      throw InputError("{}: group is {}, but must divide both the {} inputs and the {} outputs",
                       place_, groups, input.channels, outputs);
    }
    const dla::Axis y{input.height, kernel, stride, 1, pad, pad};
    const dla::Axis x{input.width, kernel, stride, 1, pad, pad};
    if (y.outputs() == 0 || x.outputs() == 0) {
      throw InputError("{}: kernel_size is {}, but the padded input is only {} x {}", place_,
                       kernel, input.height + 2 * pad, input.width + 2 * pad);
    }
    if (std::uint64_t{kernel} * kernel * (input.channels / groups) * outputs > kMaxElements) {
      throw InputError("{}: the weights are too large for any memory", place_);
    }

    Convolution result;
    result.window = dla::window_of(y, x);
    result.groups = groups;
    result.weight_fractional_bits = quantisation_.fractional_bits;
    result.workers = factor("worker_factor", conv.has_worker_factor(), conv.worker_factor());
    result.convolvers =
        factor("conv_folding_factor", conv.has_conv_folding_factor(), conv.conv_folding_factor());
    result.multipliers = factor("kernel_folding_factor", conv.has_kernel_folding_factor(),
                                conv.kernel_folding_factor());
    node.operation = std::move(result);
    return add_tensor(y.outputs(), x.outputs(), outputs);
  }

  TensorId add_pooling(const protos::LayerParameter& layer, const Shape& input, Node& node) {
    const protos::PoolingParameter& pool = layer.pool();
    const std::int64_t dim = checked("dim", pool.has_dim(), pool.dim());
    const std::int64_t stride = pool.has_stride() ? checked("stride", true, pool.stride()) : dim;
    warn_if_differs("num_outputs", layer.has_num_outputs(), layer.num_outputs(), input.channels);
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
    const dla::Axis y = axis(input.height);
    const dla::Axis x = axis(input.width);
    node.operation =
        Pooling{dla::window_of(y, x),
                pool.type() == protos::PoolingParameter::Max ? RVDLA_POOL_MAX : RVDLA_POOL_AVERAGE,
                factor("channel_folding_factor", pool.has_channel_folding_factor(),
                       pool.channel_folding_factor())};
    return add_tensor(y.outputs(), x.outputs(), input.channels);
  }

  void warn_of_unused_fields(Hertz clock_hz) const {
    std::set<std::string_view> unused;
    const auto note = [&unused](bool matters, std::string_view field) {
      if (matters) unused.insert(field);
    };
    note(network_.allow_runtime_reconfiguration(), "allow_runtime_reconfiguration");
    for (const protos::LayerParameter& layer : network_.layer()) {
      note(layer.fpga_id() != 0, "fpga_id");
      note(layer.bitstream_id() != 0, "bitstream_id");
      note(layer.conv().has_bram_factor(), "bram_factor");
      note(layer.conv().look_ahead() != 1, "look_ahead");
      note(layer.conv().should_fit_on_chip(), "should_fit_on_chip");
    }
    if (!unused.empty()) {
      warn_(fmt::format("{}: not modelled, so without effect on the cycles: {}", path_,
                        fmt::join(unused, ", ")));
    }
    const Hertz frequency = Hertz{network_.frequency()} * 1000000;
    if (network_.has_frequency() && frequency != clock_hz) {
      warn_(fmt::format(
          "{}: frequency is {} MHz, but the accelerator runs on the platform's clock of {} MHz; "
          "--set clock_hz={} changes that",
          path_, network_.frequency(), static_cast<double>(clock_hz) / 1e6, frequency));
    }
  }

  void load_weights(Node& node, bool only_convolution, WeightSource& source) const {
    auto* conv = std::get_if<Convolution>(&node.operation);
    if (conv == nullptr) return;
    const std::uint64_t outputs = graph_.tensors[node.output].shape.channels;
    const std::uint64_t inputs = graph_.tensors[node.inputs[0]].shape.channels / conv->groups;
    const std::uint64_t kernel = conv->window.kernel_width;
    const std::uint64_t taps = kernel * kernel;

    const Weights weights = source.get(
        {node.name, only_convolution, false, outputs * inputs * taps, inputs * taps,
         fmt::format("{} outputs x {} inputs x {} x {}", outputs, inputs, kernel, kernel)});
    conv->weights.origin = weights.origin;
    conv->weights.real.reserve(weights.values.size());
    // The files are [output][input][ky][kx].
    for (std::uint64_t output = 0; output < outputs; ++output) {
      for (std::uint64_t tap = 0; tap < taps; ++tap) {
        for (std::uint64_t input = 0; input < inputs; ++input) {
          conv->weights.real.push_back(weights.values[(output * inputs + input) * taps + tap]);
        }
      }
    }
    Weights bias =
        source.get({node.name, only_convolution, true, outputs, 1, "one for each output"});
    conv->bias.origin = bias.origin;
    conv->bias.real = std::move(bias.values);
  }

  const std::string& path_;
  const Warn& warn_;
  protos::Network network_;
  google::protobuf::TextFormat::ParseInfoTree places_;
  std::string place_;  // Of the layer in hand.
  Quantisation quantisation_;
  Graph graph_;
};

}  // namespace

Graph import_fpgaconvnet(const std::string& text, const std::string& path, WeightSource& weights,
                         Hertz clock_hz, const Warn& warn) {
  return Importer(text, path, warn).import(weights, clock_hz);
}

}  // namespace rvdla::compiler
