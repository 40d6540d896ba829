#include "tools/optimize/design.hpp"

#include <algorithm>

#include "compiler/target/folding.hpp"

namespace rvdla::tools {
namespace {

using compiler::Convolution;

constexpr std::uint32_t kMaxFactor = 1024;
constexpr std::uint32_t kMultipliersInAnLrnLane = 3;

}  // namespace

Factors Space::most(std::size_t layer) const {
  const compiler::Node& node = graph.nodes[layer];
  const rvdla_dla_build& stated = target.accelerator;
  const auto within = [](std::uint32_t size, std::uint32_t axis) {
    return std::min(size, axis != 0 ? axis : kMaxFactor);
  };
  if (!convolves(layer))
    return {within(graph.input_of(node).shape[compiler::kChannels], stated.pool_lanes), 1, 1};
  const compiler::Shape& weights = graph.input_of(node, Convolution::kWeights).shape;
  return {within(weights[compiler::kChannels], stated.workers),
          within(weights[0] / node.as<Convolution>()->groups, stated.convolvers),
          within(weights[compiler::kHeight] * weights[compiler::kWidth], stated.multipliers)};
}

rvdla_dla_build Space::build_of(const Design& design, std::uint32_t stage) const {
  constexpr std::array kAxes{&rvdla_dla_build::workers, &rvdla_dla_build::convolvers,
                             &rvdla_dla_build::multipliers};
  rvdla_dla_build build = target.accelerator;
  const auto raise = [&build](std::uint32_t rvdla_dla_build::*axis, std::uint32_t factor) {
    build.*axis = std::max(build.*axis, factor);
  };
  for (std::size_t i = 0; i < design.size(); ++i) {
    if (design[i].stage != stage) continue;
    if (!convolves(i)) raise(&rvdla_dla_build::pool_lanes, design[i].factors[0]);
    for (std::size_t axis = 0; axis < kAxes.size() && convolves(i); ++axis)
      raise(kAxes[axis], design[i].factors[axis]);
  }
  for (const auto axis : kAxes) raise(axis, design.back().stage != 0);
  return compiler::with_defaults(build);
}

double Space::dsp_blocks_of(const Design& design, std::uint32_t stage) const {
  std::uint32_t lrn_lanes = 0;
  bool has_array = false;
  for (std::size_t i = 0; i < design.size(); ++i) {
    if (design[i].stage != stage) continue;
    has_array = has_array || convolves(i);
    if (graph.nodes[i].as<compiler::Lrn>() != nullptr)
      lrn_lanes = std::max(lrn_lanes, design[i].factors[0]);
  }
  const std::uint64_t multipliers = (has_array ? dla::array_size(build_of(design, stage)) : 0) +
                                    kMultipliersInAnLrnLane * lrn_lanes;
  return static_cast<double>(multipliers) / target.device.multipliers_per_dsp;
}

std::uint64_t Space::multipliers_of(const Design& design) const {
  std::uint64_t total = 0;
  for (std::uint32_t stage = 0; stage <= design.back().stage; ++stage) {
    const std::uint64_t size = dla::array_size(build_of(design, stage));
    total = graph.reconfigured ? std::max(total, size) : total + size;
  }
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
    if (node.as<Convolution>() != nullptr) {
      if (!folding.workers.value || !folding.convolvers.value || !folding.multipliers.value)
        return std::nullopt;
      choice.factors = {*folding.workers.value, *folding.convolvers.value,
                        *folding.multipliers.value};
      choice.bram_factor = folding.storage.kernels;
      choice.look_ahead = folding.storage.kernels != 0 ? folding.storage.pixels : 1;
      convolves = true;
    } else {
      choice.factors[0] = folding.lanes.value.value_or(
          std::min(space.most(design.size() - 1)[0], compiler::kDefaultBuild.pool_lanes));
    }
  }
  return convolves ? std::optional(design) : std::nullopt;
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
