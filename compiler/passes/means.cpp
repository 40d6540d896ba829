// A mean or a sum is a depthwise convolution whose weights are all the same.

#include "compiler/passes/choosing.hpp"
#include "compiler/passes/passes.hpp"
#include "models/dla/timing/geometry.hpp"

namespace rvdla::compiler {

void lower_means(Compilation& compilation) {
  Graph& graph = compilation.graph;
  for (Node& node : graph.nodes) {
    if (node.as<Mean>() == nullptr || graph.format_of(node.output).is_f32()) continue;
    const Shape from = graph.input_of(node).shape;
    const std::uint32_t channels = from[kChannels];
    const std::uint64_t count =
        node.as<Mean>()->sums ? 1 : std::uint64_t{from[kHeight]} * from[kWidth];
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

}  // namespace rvdla::compiler
