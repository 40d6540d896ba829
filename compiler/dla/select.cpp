#include "compiler/dla/plan.hpp"
#include "compiler/dla/tiling_search.hpp"

namespace rvdla::compiler {
namespace {

// What the layers of a stage ask of one axis.
class Demand {
 public:
  void add(const Factor& factor) {
    used_ = true;
    largest_ = std::max(largest_, factor.value.value_or(0));
  }

  // Among several stages, one does not get what none of its layers could use.
  void size(bool only_stage, std::uint32_t fallback, std::uint32_t& axis) const {
    if (axis == 0) axis = largest_;
    if (axis == 0) axis = used_ || only_stage ? fallback : 1;
  }

 private:
  bool used_ = false;
  std::uint32_t largest_ = 0;
};

// look_ahead costs memory: the sums of that many pixels wait while the weights go by.
void make_room_to_look_ahead(const Graph& graph, const Node& node, const rvdla_dla_build& stated,
                             rvdla_dla_build& build) {
  const auto* conv = node.as<Convolution>();
  const Folding& folding = folding_in(node.annotation);
  if (conv == nullptr || folding.storage.residency != Residency::Streamed) return;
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

}  // namespace

void size_arrays(const Compilation& compilation, Plan& plan) {
  const Graph& graph = compilation.graph;
  plan.builds.assign(graph.stages(), compilation.target.accelerator);
  for (std::size_t stage = 0; stage < graph.stages(); ++stage) {
    std::array<Demand, 4> axes;
    for (const Node& node : graph.nodes) {
      if (node.stage != stage) continue;
      const Folding& folding = folding_in(node.annotation);
      if (node.as<Convolution>() != nullptr) {
        axes[0].add(folding.workers);
        axes[1].add(folding.convolvers);
        axes[2].add(folding.multipliers);
      }
      if (node.as<Pooling>() != nullptr || node.as<Lrn>() != nullptr) axes[3].add(folding.lanes);
    }
    rvdla_dla_build& build = plan.builds[stage];
    const bool only_stage = graph.stages() == 1;
    axes[0].size(only_stage, kDefaultBuild.workers, build.workers);
    axes[1].size(only_stage, kDefaultBuild.convolvers, build.convolvers);
    axes[2].size(only_stage, kDefaultBuild.multipliers, build.multipliers);
    axes[3].size(only_stage, kDefaultBuild.pool_lanes, build.pool_lanes);
    build = with_defaults(build);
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
    if (compilation.target.preferred_unit == Unit::Cpu) {
      layer.reason = "the backend is cpu";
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
      layer.reason = "no slice of it fits the scratchpads";
      compilation.warn(fmt::format("{}: runs on the core, because {}", node.place, layer.reason));
    }
  }
}

}  // namespace rvdla::compiler
