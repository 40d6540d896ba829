#pragma once

#include "compiler/graph/graph.hpp"
#include "tests/support/random.hpp"
#include "tests/support/reference.hpp"

namespace rvdla::test {

inline constexpr int kFractionalBits = 10;

// A graph of one node, and an input for it.
struct Layer {
  Layer(const rvdla_window& window, std::uint32_t inputs, std::uint32_t outputs, Random& random)
      : input(random.values<std::int16_t>(
            std::size_t{inputs} * window.input_height * window.input_width, 12)) {
    const compiler::Quantisation format{RVDLA_TYPE_FX16, kFractionalBits};
    graph.input = graph.add_tensor({{window.input_height, window.input_width, inputs}, format});
    graph.output = graph.add_tensor({{static_cast<std::uint32_t>(output_height(window)),
                                      static_cast<std::uint32_t>(output_width(window)), outputs},
                                     format});
    graph.nodes.push_back({"layer", "test", {}, {}, {graph.input}, graph.output});
  }

  compiler::Convolution& convolution() {
    return std::get<compiler::Convolution>(graph.nodes[0].operation);
  }

  Values expected() const {
    const compiler::Node& node = graph.nodes[0];
    const bool relu = node.activation == compiler::Activation::Relu;
    if (const auto* pool = std::get_if<compiler::Pooling>(&node.operation)) {
      return reference_pool(pool->window, input, pool->kind == RVDLA_POOL_AVERAGE, relu);
    }
    const auto& conv = std::get<compiler::Convolution>(node.operation);
    return reference_rescale(reference_sums(conv.window, static_cast<int>(conv.groups), input,
                                            conv.weights.quantised, conv.bias.quantised),
                             kFractionalBits, relu);
  }

  compiler::Graph graph;
  Values input;
};

// `inputs` and `outputs` are of each group.
inline Layer convolution_layer(const rvdla_window& window, std::uint32_t groups,
                               std::uint32_t inputs, std::uint32_t outputs, Random& random) {
  Layer layer(window, groups * inputs, groups * outputs, random);
  compiler::Convolution& conv = layer.convolution();
  conv.window = window;
  conv.groups = groups;
  conv.weight_fractional_bits = kFractionalBits;
  conv.bias.quantised = random.values<std::int32_t>(std::size_t{groups} * outputs, 22);
  conv.weights.quantised = random.values<std::int16_t>(
      conv.bias.quantised.size() * inputs * window.kernel_height * window.kernel_width, 11);
  return layer;
}

inline Layer random_layer(Random& random) {
  const bool pools = random.one_in(3);
  const auto some = [&](unsigned low, unsigned high) {
    return static_cast<std::uint16_t>(random.between(low, high));
  };
  rvdla_window w{0, 0, some(1, 5), some(1, 5), some(1, 4), some(1, 4), 1, 1, 0, 0, 0, 0};
  if (!pools) {
    w.dilation_y = some(1, 2);
    w.dilation_x = some(1, 2);
  }
  // A convolution's window may lie wholly in the padding.
  w.pad_top = some(0, pools ? w.kernel_height - 1 : 3);
  w.pad_bottom = some(0, pools ? w.kernel_height - 1 : 3);
  w.pad_left = some(0, pools ? w.kernel_width - 1 : 3);
  w.pad_right = some(0, pools ? w.kernel_width - 1 : 3);
  w.input_height = (w.kernel_height - 1) * w.dilation_y + some(1, 8);
  w.input_width = (w.kernel_width - 1) * w.dilation_x + some(1, 8);

  Layer layer = convolution_layer(w, random.pick({1U, 1U, 2U, 5U}), some(1, 9), some(1, 9), random);
  if (pools) {
    const std::uint32_t channels = some(1, 20);
    layer = Layer(w, channels, channels, random);
    layer.graph.nodes[0].operation = compiler::Pooling{w, random.between(0, 1), {}};
  }
  if (random.one_in(2)) layer.graph.nodes[0].activation = compiler::Activation::Relu;
  return layer;
}

constexpr rvdla_window square_window(std::uint16_t size, std::uint16_t kernel, std::uint16_t pad) {
  return {size, size, kernel, kernel, 1, 1, 1, 1, pad, pad, pad, pad};
}

}  // namespace rvdla::test
