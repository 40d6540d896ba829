#include "tools/report/estimates.hpp"

#include "models/dla/timing/geometry.hpp"

namespace rvdla::tools {
namespace {

// What each repeated part of rtl/dla costs, solved from Yosys's cells for the first four shapes of
// scripts/area. The others check it.
struct PartCosts {
  std::uint64_t fixed;
  std::uint64_t multiplier;  // Of the array, with its share of the adder trees.
  std::uint64_t convolver;
  std::uint64_t pool_lane;

  std::uint64_t of(const rvdla_dla_build& build) const {
    return fixed + multiplier * dla::array_size(build) + convolver * build.convolvers +
           pool_lane * build.pool_lanes;
  }
};

constexpr PartCosts kDspBlocks{73, 1, 4, 15};
constexpr PartCosts kLuts{11613, 25, 3056, 4460};
constexpr PartCosts kFlipFlops{7891, 65, 604, 527};

}  // namespace

Area estimate_area(const sim::AcceleratorConfig& accelerator) {
  Area area;
  // Engines exist together. Bitstreams do not, so the largest counts.
  const auto add = [&](std::uint64_t& total, std::uint64_t more) {
    total = accelerator.reconfigured ? std::max(total, more) : total + more;
  };
  for (const rvdla_dla_build& build : accelerator.builds) {
    add(area.dsp_blocks, kDspBlocks.of(build));
    add(area.luts, kLuts.of(build));
    add(area.flip_flops, kFlipFlops.of(build));
    add(area.memory_bytes, dla::scratchpad_bytes(build) + dla::window_buffer_bytes(build));
  }
  return area;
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
  return {{"core", microjoules(core.instructions, costs.instruction_pj)},
          {"array", array},
          {"scratchpads", microjoules(scratchpad_bytes, costs.scratchpad_byte_pj)},
          {"ram", microjoules(record.traffic.ram_bytes, costs.ram_byte_pj)},
          {"external_memory", microjoules(record.traffic.external_bytes, costs.external_byte_pj)},
          {"static", record.seconds(core.cycles) * costs.static_mw * 1e3}};
}

}  // namespace rvdla::tools
