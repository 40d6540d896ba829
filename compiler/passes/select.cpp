#include <limits>

#include "compiler/backend/tiling_search.hpp"
#include "compiler/graph/fixed_point.hpp"
#include "compiler/passes/passes.hpp"

namespace rvdla::compiler {
namespace {

template <typename Integer>
void quantise(Constant<Integer>& constant, std::uint32_t fractional_bits, const Warn& warn) {
  if (constant.real.empty()) return;
  Quantiser<Integer> quantiser(fractional_bits);
  constant.quantised.reserve(constant.real.size());
  for (const float value : constant.real) constant.quantised.push_back(quantiser(value));
  constant.real = std::vector<float>();
  if (quantiser.saturated() != 0) {
    warn(fmt::format("{}: {} of {} values saturate at +-{}; the precision needs more integer bits",
                     constant.origin, quantiser.saturated(), constant.quantised.size(),
                     quantiser.limit()));
  }
}

// With no request: the smallest factor that takes as few steps as the whole axis would, since it
// leaves the fewest idle lanes to be loaded with weights.
std::uint32_t fold(const Compilation& compilation, const Node& node, const Factor& factor,
                   std::uint64_t size, std::uint32_t built, std::string_view setting) {
  if (!factor.value) return ceil_div(size, ceil_div(size, built));
  if (*factor.value > built && compilation.target.preferred_unit == Unit::Dla) {
    throw InputError("{}: {} is {}, but must be from 1 to {}, the platform's accelerator.{}",
                     node.place, factor.field, *factor.value, built, setting);
  }
  return *factor.value;
}

Problem problem_of(const Compilation& compilation, const Node& node) {
  const rvdla_dla_build& build = compilation.target.accelerator;
  const Tensor& input = compilation.graph.tensors[node.inputs[0]];
  const Tensor& output = compilation.graph.tensors[node.output];
  Problem problem;
  const rvdla_window window = std::visit([](const auto& op) { return op.window; }, node.operation);
  problem.y = dla::vertical(window);
  problem.x = dla::horizontal(window);
  problem.output_min =
      node.activation == Activation::Relu ? 0 : std::numeric_limits<std::int16_t>::min();
  problem.output_max = std::numeric_limits<std::int16_t>::max();

  if (const auto* pool = std::get_if<Pooling>(&node.operation)) {
    problem.pool_kind = pool->kind;
    problem.groups = input.shape.channels;
    problem.lanes =
        fold(compilation, node, pool->lanes, problem.groups, build.pool_lanes, "pool_lanes");
    return problem;
  }
  const auto& conv = std::get<Convolution>(node.operation);
  problem.groups = conv.groups;
  problem.inputs = input.shape.channels / conv.groups;
  problem.outputs = output.shape.channels / conv.groups;
  problem.shift = input.quantisation.fractional_bits + conv.weight_fractional_bits -
                  output.quantisation.fractional_bits;
  problem.workers = fold(compilation, node, conv.workers, problem.inputs, build.workers, "workers");
  problem.convolvers =
      fold(compilation, node, conv.convolvers, problem.outputs, build.convolvers, "convolvers");
  problem.multipliers = fold(compilation, node, conv.multipliers,
                             problem.y.kernel * problem.x.kernel, build.multipliers, "multipliers");
  return problem;
}

}  // namespace

void quantise_constants(Compilation& compilation) {
  for (Node& node : compilation.graph.nodes) {
    auto* conv = std::get_if<Convolution>(&node.operation);
    if (conv == nullptr) continue;
    const Quantisation& input = compilation.graph.tensors[node.inputs[0]].quantisation;
    quantise(conv->weights, conv->weight_fractional_bits, compilation.warn);
    quantise(conv->bias, input.fractional_bits + conv->weight_fractional_bits, compilation.warn);
  }
}

void choose_folding(Compilation& compilation) {
  compilation.plans.resize(compilation.graph.nodes.size());
  for (std::size_t i = 0; i < compilation.plans.size(); ++i) {
    compilation.plans[i].problem = problem_of(compilation, compilation.graph.nodes[i]);
  }
}

void assign_units(Compilation& compilation) {
  for (std::size_t i = 0; i < compilation.plans.size(); ++i) {
    LayerPlan& plan = compilation.plans[i];
    plan.unit = compilation.target.preferred_unit;
    if (plan.unit == Unit::Dla && !can_be_sliced(plan.problem, compilation.target.accelerator)) {
      plan.unit = Unit::Cpu;
      compilation.warn(
          fmt::format("{}: runs on the core, because no slice of it fits the scratchpads",
                      compilation.graph.nodes[i].place));
    }
  }
}

}  // namespace rvdla::compiler
