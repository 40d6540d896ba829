#include "tools/report/estimates.hpp"

namespace rvdla::tools {

Area estimate_area(const sim::AcceleratorConfig& accelerator) {
  Area total;
  for (const rvdla_dla_build& build : accelerator.builds) {
    const Area stage = compiler::rtl_area(build);
    for (const auto resource :
         {&Area::dsp_blocks, &Area::luts, &Area::flip_flops, &Area::memory_bytes})
      compiler::add_stage_cost(total.*resource, stage.*resource, accelerator.reconfigured);
  }
  return total;
}

// Each resource counts for the LUTs that take the same share of a Zynq XC7Z020.
double combined_area(const Area& area) {
  constexpr Area kDevice{220, 53'200, 106'400, Bytes{140} * 4096};
  double shares = 0;
  for (const auto resource :
       {&Area::dsp_blocks, &Area::luts, &Area::flip_flops, &Area::memory_bytes})
    shares += static_cast<double>(area.*resource) / static_cast<double>(kDevice.*resource);
  return std::round(shares * static_cast<double>(kDevice.luts));
}

std::vector<std::pair<const char*, double>> estimate_energy(const RunRecord& record) {
  const EnergySettings& costs = record.settings.energy;
  const auto microjoules = [](std::uint64_t count, double picojoules) {
    return static_cast<double>(count) * picojoules / 1e6;
  };
  double array = 0;
  Bytes scratchpad_bytes = 0;
  for (const LayerRecord& layer : record.layers) {
    scratchpad_bytes += moved_bytes(layer.measured.all.counters);
    if (!layer.compiled || !layer.compiled->on_accelerator()) continue;
    const std::uint64_t macs = layer.compiled->record.macs * record.inputs;
    const Bytes element = compiler::format_of(layer.compiled->record.output).bytes();
    array += microjoules(macs, element == 1 ? costs.sa8_mac_pj : costs.fx16_mac_pj);
    // Each MAC reads a weight of its own.
    scratchpad_bytes += macs * element;
  }
  const core::Counters& core = record.outcome.hart.counters;
  std::vector<std::pair<const char*, double>> causes{
      {"core", microjoules(core.instructions, costs.instruction_pj)},
      {"array", array},
      {"scratchpads", microjoules(scratchpad_bytes, costs.scratchpad_byte_pj)},
      {"ram", microjoules(record.traffic.ram_bytes, costs.ram_byte_pj)},
      {"external_memory", microjoules(record.traffic.external_bytes, costs.external_byte_pj)},
      {"static", record.seconds(core.cycles) * costs.static_mw * 1e3}};
  for (std::size_t i = 0; i < record.outcome.plugins.size(); ++i) {
    const sim::PluginConfig& plugin = record.settings.platform.plugins[i];
    if (!plugin.busy_cycle_pj && plugin.static_mw == 0) continue;
    const double active =
        microjoules(record.outcome.plugins[i].busy_cycles, plugin.busy_cycle_pj.value_or(0));
    causes.emplace_back(plugin.name.c_str(),
                        active + record.seconds(core.cycles) * plugin.static_mw * 1e3);
  }
  return causes;
}

}  // namespace rvdla::tools
