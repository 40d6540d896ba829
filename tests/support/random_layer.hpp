#pragma once

#include <climits>
#include <functional>

#include "compiler/graph/graph.hpp"
#include "support/bytes.hpp"
#include "tests/support/random.hpp"
#include "tests/support/reference.hpp"

namespace rvdla::test {

inline constexpr int kFractionalBits = 10;
inline const compiler::Format kFx16 = compiler::Format::fx16(kFractionalBits);

inline std::string elements_of(const Values& values, const compiler::Format& format) {
  return format.is_sa8() ? std::string(values.begin(), values.end())
                         : std::string(bytes_of(values));
}

// A graph of one node, an input for it, and what it should give.
struct Layer {
  Layer(const rvdla_window& window, std::uint32_t inputs, std::uint32_t outputs,
        const compiler::Format& in, const compiler::Format& out, Random& random)
      : input(random.values<std::int16_t>(
            std::size_t{inputs} * window.input_height * window.input_width,
            in.is_sa8() ? 8 : random.pick({12, 12, 16}))) {
    graph.input.tensor = graph.add_tensor({1, window.input_height, window.input_width, inputs}, in);
    graph.output.tensor =
        graph.add_tensor({1, static_cast<std::uint32_t>(output_height(window)),
                          static_cast<std::uint32_t>(output_width(window)), outputs},
                         out);
    for (compiler::Port* port : {&graph.input, &graph.output}) {
      const compiler::Shape& shape = graph.tensors[port->tensor].shape;
      port->shape.assign(shape.begin(), shape.end());
    }
    graph.nodes.push_back({"layer", "test", {}, {graph.input.tensor}, graph.output.tensor, {}, 0});
    const bool relu = random.one_in(2);
    if (relu) node().range = compiler::Range::relu();
    bounds = {relu ? out.zero_point : out.min(), out.max()};
  }

  compiler::Node& node() { return graph.nodes[0]; }
  compiler::Convolution& convolution() { return *node().as<compiler::Convolution>(); }

  void add_constant(const compiler::Shape& shape, const compiler::Format& format,
                    std::string_view elements) {
    node().inputs.push_back(graph.add_tensor(shape, format));
    graph.tensors.back().elements = elements;
  }

  // How far an output is from the reference, beyond the tolerance.
  int excess_error(const Values& output) const {
    const Values wanted = expected();
    int worst = output.size() == wanted.size() ? 0 : INT_MAX;
    for (std::size_t i = 0; worst != INT_MAX && i < output.size(); ++i)
      worst = std::max(worst, std::abs(output[i] - wanted[i]) - tolerance);
    return worst;
  }

  compiler::Graph graph;
  Values input;
  Bounds bounds{};
  std::function<Values()> expected;
  int tolerance = 0;  // Not 0 only where the reference is in floating point.
};

inline compiler::Format random_format(bool sa8, Random& random) {
  return sa8 ? compiler::Format::sa8(static_cast<float>(random.between(10, 50)) / 1000,
                                     random.values<std::int32_t>(1, 8)[0])
             : kFx16;
}

// `inputs` and `outputs` are of each group.
inline Layer convolution_layer(const rvdla_window& window, std::uint32_t groups,
                               std::uint32_t inputs, std::uint32_t outputs, Random& random,
                               bool sa8 = false) {
  const compiler::Format in = random_format(sa8, random);
  const compiler::Format out = random_format(sa8, random);
  const std::uint32_t channels = groups * outputs;
  Layer layer(window, groups * inputs, channels, in, out, random);
  layer.convolution().window = window;
  layer.convolution().groups = groups;

  const compiler::Shape shape{channels, window.kernel_height, window.kernel_width, inputs};
  const compiler::Format format = sa8 ? compiler::Format::sa8(1, 0) : kFx16;
  const Values weights = random.values<std::int16_t>(shape.elements(), sa8 ? 8 : 11);
  const auto bias = random.values<std::int32_t>(channels, sa8 ? 14 : 22);
  layer.add_constant(shape, format, elements_of(weights, format));
  layer.add_constant({channels, 1, 1, 1}, compiler::Format::int32(), bytes_of(bias));
  std::vector<rvdla_scale> scales;
  for (std::uint32_t i = 0; sa8 && i < channels; ++i) {
    scales.push_back({static_cast<std::int32_t>(random.between(1U << 30, INT32_MAX)),
                      random.pick({-31, -10, -9, -8, -8, -7, 0, 2})});
  }
  if (sa8) layer.add_constant({channels, 1, 1, 2}, compiler::Format::int32(), bytes_of(scales));

  Values centred = layer.input;
  for (std::int16_t& value : centred) value = static_cast<std::int16_t>(value - in.zero_point);
  layer.expected = [=, bounds = layer.bounds] {
    const auto sums = reference_sums(window, static_cast<int>(groups), centred, weights, bias);
    return sa8 ? reference_requantise(sums, scales, out.zero_point, bounds)
               : reference_rescale(sums, kFractionalBits, bounds);
  };
  return layer;
}

inline Layer pooling_layer(const rvdla_window& window, std::uint32_t channels, Random& random,
                           bool sa8 = false) {
  const compiler::Format format = random_format(sa8, random);
  Layer layer(window, channels, channels, format, format, random);
  const std::uint32_t kind = random.between(RVDLA_POOL_MAX, RVDLA_POOL_AVERAGE);
  layer.node().operation = compiler::Pooling{window, kind};
  layer.expected = [=, input = layer.input, bounds = layer.bounds] {
    return reference_pool(window, input, kind == RVDLA_POOL_AVERAGE, bounds);
  };
  return layer;
}

constexpr rvdla_window square_window(std::uint16_t size, std::uint16_t kernel, std::uint16_t pad) {
  return {size, size, kernel, kernel, 1, 1, 1, 1, pad, pad, pad, pad};
}

inline Layer addition_layer(std::uint16_t size, std::uint32_t channels, Random& random, bool sa8) {
  const auto format = [&] {
    return sa8 ? random_format(true, random)
               : compiler::Format::fx16(static_cast<std::int32_t>(random.between(8, 11)));
  };
  const std::array formats{format(), format(), format()};
  Layer layer(square_window(size, 1, 0), channels, channels, formats[0], formats[2], random);
  const Values other = random.values<std::int16_t>(layer.input.size(), sa8 ? 8 : 15);
  layer.node().operation = compiler::Elementwise{};
  layer.add_constant({1, size, size, channels}, formats[1], elements_of(other, formats[1]));
  layer.tolerance = 1;
  layer.expected = [=, input = layer.input, bounds = layer.bounds] {
    Values sums;
    for (std::size_t i = 0; i < input.size(); ++i) {
      const double sum = (input[i] - formats[0].zero_point) * formats[0].step() +
                         (other[i] - formats[1].zero_point) * formats[1].step();
      sums.push_back(bounds.clamp(std::round(sum / formats[2].step()) + formats[2].zero_point));
    }
    return sums;
  };
  return layer;
}

inline Layer lrn_layer(std::uint16_t size, std::uint32_t channels, Random& random) {
  Layer layer(square_window(size, 1, 0), channels, channels, kFx16, kFx16, random);
  compiler::Lrn lrn;
  lrn.size = random.pick({1, 3, 5});
  lrn.within_channel = random.one_in(2);
  lrn.degree = random.pick({0, 0, 4, 7});
  // The series is good only for small arguments.
  lrn.alpha = lrn.degree == 0 ? random.pick({1e-4, 0.05, 2.0}) : 1e-4;
  lrn.beta = 0.75;
  lrn.k = random.between(1, 2);
  layer.node().operation = lrn;
  // The table is good to 1 part in 2500.
  const auto [least, most] = std::minmax_element(layer.input.begin(), layer.input.end());
  layer.tolerance = 2 + std::max<int>(-*least, *most) / 2500;
  layer.expected = [=, input = layer.input, bounds = layer.bounds] {
    return reference_lrn(
        {size, static_cast<int>(lrn.size), lrn.within_channel, lrn.alpha, lrn.beta, lrn.k}, input,
        kFractionalBits, bounds);
  };
  return layer;
}

inline Layer random_layer(Random& random) {
  const auto some = [&](unsigned low, unsigned high) {
    return static_cast<std::uint16_t>(random.between(low, high));
  };
  const bool sa8 = random.one_in(2);
  if (random.one_in(8)) return addition_layer(some(1, 9), some(1, 20), random, sa8);
  if (random.one_in(8)) return lrn_layer(some(1, 7), some(1, 20), random);

  const bool pools = random.one_in(4);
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

  if (pools) return pooling_layer(w, some(1, 20), random, sa8);
  if (random.one_in(4)) return convolution_layer(w, some(2, 20), 1, 1, random, sa8);
  const std::uint32_t groups = random.pick({1U, 1U, 2U, 5U});
  const std::uint32_t inputs = some(1, groups == 1 ? 40 : 9);
  return convolution_layer(w, groups, inputs, some(1, 9), random, sa8);
}

}  // namespace rvdla::test
