#include "compiler/dla/plan.hpp"
#include "compiler/dla/sizing.hpp"
#include "compiler/dla/tiling_search.hpp"
#include "compiler/loadable/file.hpp"

namespace rvdla::compiler {
namespace {

// look_ahead costs memory: the sums of that many pixels wait while the weights go by.
void make_room_to_look_ahead(const Graph& graph, const Node& node, const rvdla_dla_build& stated,
                             rvdla_dla_build& build) {
  const auto* conv = node.as<Convolution>();
  const Folding& folding = folding_in(node.annotation);
  if (conv == nullptr || folding.storage.residency != Residency::Streamed) return;
  if (folding.storage.pixels == 0) return;
  const Shape& out = graph.tensors[node.output].shape;
  const Shape& weights = graph.input_of(node, Convolution::kWeights).shape;
  const auto [rows, columns] = block_of_pixels(out[kHeight], out[kWidth], folding.storage.pixels);
  const std::uint64_t inputs =
      std::min(folding.workers.value.value_or(build.workers), weights[kChannels]);
  const std::uint64_t outputs =
      std::clamp<std::uint64_t>(folding.storage.kernels / inputs, 1, weights[0] / conv->groups);
  const auto span = [](const dla::Axis& axis, std::uint32_t count) {
    return static_cast<std::uint64_t>(
        std::min((count - 1) * axis.stride + axis.reach(), axis.input));
  };
  const auto grow = [&](std::uint32_t rvdla_dla_build::*field, std::uint64_t wanted,
                        std::uint64_t most) {
    if (stated.*field == 0)
      build.*field = std::clamp<std::uint64_t>(round_up(wanted, 1024), build.*field, most);
  };
  constexpr Bytes kDoubleBuffered = 2 * dla::kLaneBytes;
  constexpr Bytes kMostBytes = 1 << 26;
  grow(&rvdla_dla_build::sum_entries, outputs * rows * columns, 1 << 20);
  grow(&rvdla_dla_build::output_bytes, kDoubleBuffered * outputs * rows * columns, kMostBytes);
  grow(&rvdla_dla_build::input_bytes,
       kDoubleBuffered * inputs * span(dla::vertical(conv->window), rows) *
           span(dla::horizontal(conv->window), columns),
       kMostBytes);
}

// The cycles for which fpgaConvNet expects a layer to occupy its own hardware.
Cycles published_estimate(const Problem& problem) {
  const Sizes size = problem.sizes();
  const Sizes unit = problem.units();
  const Cycles input_pixels = problem.y.input * problem.x.input;
  if (problem.convolution() == nullptr)
    return ceil_div(problem.groups, unit[kGroups]) * input_pixels;
  const Cycles scheduler =
      ceil_div(std::uint64_t{problem.groups} * problem.inputs, problem.convolution()->workers);
  const Cycles steps =
      scheduler * ceil_div(problem.outputs, unit[kOutputs]) *
      ceil_div(problem.y.kernel * problem.x.kernel, problem.convolution()->multipliers);
  return std::max(scheduler * input_pixels, steps * size[kRows] * size[kColumns]);
}

// Why the accelerator cannot take the node's operands, whatever it does with them.
std::optional<std::string> beyond_the_accelerator(const Compilation& compilation,
                                                  const Node& node) {
  const Graph& graph = compilation.graph;
  for (const TensorId id : {node.output, node.inputs[0]}) {
    const Format& format = graph.format_of(id);
    if (format.type != RVDLA_TYPE_FX16 && !format.is_sa8())
      return fmt::format("it is in {}", type_name(format.type));
  }
  if (compilation.target.newest_loadable == 1 && has_weight_zero_point(graph, node))
    return "its weights have a zero point";
  return std::nullopt;
}

}  // namespace

void size_arrays(const Compilation& compilation, Plan& plan) {
  const Graph& graph = compilation.graph;
  plan.builds.assign(graph.stages(), compilation.target.accelerator);
  for (std::size_t stage = 0; stage < graph.stages(); ++stage) {
    ArrayDemand demand;
    for (const Node& node : graph.nodes) {
      if (node.stage == stage) demand.add(node, folding_in(node.annotation));
    }
    rvdla_dla_build& build = plan.builds[stage];
    build = demand.build(compilation.target.accelerator, graph.stages() == 1);
    for (const Node& node : graph.nodes) {
      if (node.stage == stage)
        make_room_to_look_ahead(graph, node, compilation.target.accelerator, build);
    }
  }
}

void assign_units(const Compilation& compilation, Plan& plan) {
  const Graph& graph = compilation.graph;
  plan.layers.assign(graph.tensors.size(), {});
  for (const Node& node : graph.nodes) {
    LayerPlan& layer = plan.layers[node.output];
    layer.plugin = claimant_of(compilation, node);
    if (!layer.plugin.empty()) {
      layer.unit = Unit::Plugin;
      continue;
    }
    if (compilation.target.preferred_unit == Unit::Cpu) {
      layer.reason = kBackendIsCpu;
      continue;
    }
    layer.estimate = folding_in(node.annotation).estimate;
    if (const auto reason = beyond_the_accelerator(compilation, node)) {
      layer.reason = *reason;
      continue;
    }
    const auto translated = problem_of(graph, node, plan.builds[node.stage]);
    if (const auto* reason = std::get_if<std::string>(&translated)) {
      layer.reason = *reason;
      continue;
    }
    layer.problem = std::get<Problem>(translated);
    if (graph.is_descriptor) layer.estimate = published_estimate(layer.problem);
    if (can_be_sliced(layer.problem, plan.builds[node.stage])) {
      layer.unit = Unit::Dla;
    } else {
      layer.reason = kNoSliceFits;
      compilation.warn(fmt::format("{}: runs on the core, because {}", node.place, layer.reason));
    }
  }
}

}  // namespace rvdla::compiler
