#include "compiler/dla/network_estimate.hpp"

namespace rvdla::compiler {
namespace {

// Only its size matters: a design that leaves a layer to the core must rank far behind.
double cycles_on_core(const Problem& problem) {
  double cycles = 8;
  for (const std::uint32_t size : problem.sizes()) cycles *= size;
  return cycles;
}

}  // namespace

Plan plan_again(const Compilation& compilation) {
  Plan plan;
  size_arrays(compilation, plan);
  assign_units(compilation, plan);
  slice_layers(compilation, plan);
  return plan;
}

NetworkEstimate estimate_network(const Compilation& compilation, const Plan& plan) {
  NetworkEstimate total;
  for (const Node& node : compilation.graph.nodes) {
    const LayerPlan& layer = plan.layers[node.output];
    TilingCost cost = layer.tiling.cost;
    if (layer.reason == kNoSliceFits) cost.first = cost.warm = cycles_on_core(layer.problem);
    const double images = compilation.graph.tensors[node.output].shape[kBatch];
    total.first_cycles += cost.first + (images - 1) * cost.warm;
    total.warm_cycles += images * cost.warm;
    total.activation_bytes += images * cost.activation_bytes;
    total.weight_bytes += (layer.resident ? 1 : images) * cost.weight_bytes;
    if (layer.unit != Unit::Dla) continue;
    const SliceCounts counts(layer.problem.sizes(), layer.tiling.tile);
    total.slices += images * static_cast<double>(counts.of_output() * counts.reductions);
  }
  return total;
}

}  // namespace rvdla::compiler
