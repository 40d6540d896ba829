#include "compiler/dla/loadable_backend.hpp"

#include <fmt/format.h>

namespace rvdla::compiler {

std::string LoadableBackend::describe(const Compilation& compilation) const {
  std::string text = Backend::describe(compilation);
  for (const rvdla_dla_build& build : plan_.builds) {
    text += fmt::format("array {} x {} x {}, {} lanes, {} weight lines\n", build.workers,
                        build.convolvers, build.multipliers, build.pool_lanes, build.weight_lines);
  }
  for (const Node& node : compilation.graph.nodes) {
    if (plan_.layers.empty() || node.as<Reshape>() != nullptr) continue;
    const LayerPlan& layer = plan_.layers[node.output];
    std::string unit = "core: " + layer.reason;
    if (layer.unit == Unit::Dla) unit = "accelerator";
    if (layer.unit == Unit::Plugin) unit = "plug-in " + layer.plugin;
    text += fmt::format("{} is on the {}", node.name, unit);
    if (layer.tiling.tile != Sizes{}) {
      text += fmt::format(", in tiles of {} from {}, {} outermost{}",
                          fmt::join(layer.tiling.tile, "x"), fmt::join(layer.problem.sizes(), "x"),
                          layer.tiling.weights_outermost ? "weights" : "pixels",
                          layer.resident ? ", weights resident" : "");
    }
    text += '\n';
  }
  return text;
}

void LoadableBackend::add_select(PassManager& passes) {
  Backend::add_select(passes);
  passes.add(
      {Phase::Select, "size-arrays", [this](Compilation& state) { size_arrays(state, plan_); }});
  passes.add(
      {Phase::Select, "assign-units", [this](Compilation& state) { assign_units(state, plan_); }});
}

void LoadableBackend::add_schedule(PassManager& passes) {
  Backend::add_schedule(passes);
  passes.add({Phase::Schedule, "slice-layers",
              [this](Compilation& state) { slice_layers(state, plan_); }});
}

void LoadableBackend::add_emit(PassManager& passes) {
  passes.add(
      {Phase::Emit, "emit-loadable", [this](Compilation& state) { emit_loadable(state, plan_); }});
}

}  // namespace rvdla::compiler
