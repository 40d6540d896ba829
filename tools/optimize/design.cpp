#include "tools/optimize/design.hpp"

#include <algorithm>

#include "compiler/dla/sizing.hpp"

namespace rvdla::tools {

Factors Space::most(std::size_t layer) const {
  return largest_factors(graph, graph.nodes[layer], target.accelerator);
}

rvdla_dla_build Space::build_of(const Design& design, std::uint32_t stage) const {
  compiler::ArrayDemand demand;
  for (std::size_t i = 0; i < design.size(); ++i) {
    const compiler::Node& node = graph.nodes[i];
    if (design[i].stage == stage) demand.add(node, folding_for(node, design[i].factors));
  }
  return demand.build(target.accelerator, design.back().stage == 0);
}

double Space::dsp_blocks_of(const Design& design, std::uint32_t stage) const {
  compiler::DspDemand demand;
  for (std::size_t i = 0; i < design.size(); ++i) {
    if (design[i].stage == stage) demand.add(graph.nodes[i], design[i].factors);
  }
  return demand.blocks(target.device, build_of(design, stage));
}

std::uint64_t Space::multipliers_of(const Design& design) const {
  std::uint64_t total = 0;
  for (std::uint32_t stage = 0; stage <= design.back().stage; ++stage)
    compiler::add_stage_cost(total, dla::array_size(build_of(design, stage)), graph.reconfigured);
  return total;
}

bool Space::has_multipliers_for(const Design& design) const {
  for (std::uint32_t stage = 0; stage <= design.back().stage; ++stage) {
    if (dsp_blocks_of(design, stage) > target.device.dsp_blocks) return false;
  }
  return multipliers_of(design) <= max_multipliers;
}

std::optional<Design> stated_design(const Space& space) {
  Design design;
  bool convolves = false;
  for (const compiler::Node& node : space.graph.nodes) {
    LayerChoice& choice = design.emplace_back();
    choice.stage = node.stage;
    const compiler::Folding& folding = compiler::folding_in(node.annotation);
    if (node.as<compiler::Convolution>() != nullptr) {
      if (!folding.workers.value || !folding.convolvers.value || !folding.multipliers.value)
        return std::nullopt;
      choice.factors = {*folding.workers.value, *folding.convolvers.value,
                        *folding.multipliers.value};
      choice.bram_factor = folding.storage.kernels;
      if (choice.bram_factor != 0) choice.look_ahead = folding.storage.pixels;
      convolves = true;
    } else {
      choice.factors[0] = folding.lanes.value.value_or(
          std::min(space.most(design.size() - 1)[0], compiler::kDefaultBuild.pool_lanes));
    }
  }
  if (!convolves) return std::nullopt;
  return design;
}

Network with_design(Network network, const Space& space, const Design& design) {
  for (int i = 0; i < network.layer_size(); ++i) {
    fpgaconvnet::protos::LayerParameter& layer = *network.mutable_layer(i);
    const LayerChoice& choice = design[i];
    layer.clear_fpga_id();
    layer.clear_bitstream_id();
    if (design.back().stage != 0 && space.graph.reconfigured) layer.set_bitstream_id(choice.stage);
    if (design.back().stage != 0 && !space.graph.reconfigured) layer.set_fpga_id(choice.stage);
    if (layer.has_pool()) layer.mutable_pool()->set_channel_folding_factor(choice.factors[0]);
    if (layer.has_lrn()) layer.mutable_lrn()->set_channel_folding_factor(choice.factors[0]);
    if (!layer.has_conv()) continue;
    fpgaconvnet::protos::ConvolutionParameter& conv = *layer.mutable_conv();
    conv.set_worker_factor(choice.factors[0]);
    conv.set_conv_folding_factor(choice.factors[1]);
    conv.set_kernel_folding_factor(choice.factors[2]);
    conv.clear_bram_factor();
    conv.clear_look_ahead();
    conv.set_should_fit_on_chip(choice.bram_factor == 0);
    if (choice.bram_factor == 0) continue;
    conv.set_bram_factor(choice.bram_factor);
    conv.set_look_ahead(choice.look_ahead);
  }
  network.set_num_fpga_used(space.graph.reconfigured ? 1 : design.back().stage + 1);
  return network;
}

}  // namespace rvdla::tools
