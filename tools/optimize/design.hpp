#pragma once

// The choices that `rvdla optimize` makes, and their way into and out of a descriptor.

#include <optional>
#include <vector>

#include "compiler/dla/stage_estimator.hpp"
#include "spec/fpgaconvnet.pb.h"

namespace rvdla::tools {

using Network = fpgaconvnet::protos::Network;

using compiler::Factors;
using compiler::LayerChoice;

// A choice for each layer.
using Design = std::vector<LayerChoice>;

// What designs are made for, and must keep within.
struct Space {
  compiler::Graph graph;    // With no weights.
  compiler::Target target;  // Its device is the share that one stage may use.
  std::size_t max_stages = 1;
  std::uint64_t max_multipliers = UINT64_MAX;  // Of all the engines.
  bool for_throughput = false;
  double reconfiguration = 0;  // Cycles of one, for each input.

  bool convolves(std::size_t layer) const {
    return graph.nodes[layer].as<compiler::Convolution>() != nullptr;
  }
  // The largest factors that a layer can use, on what the platform allows.
  Factors most(std::size_t layer) const;
  // As the compiler will build it, but for the sizes that on-chip weights and look_ahead raise.
  rvdla_dla_build build_of(const Design& design, std::uint32_t stage) const;
  double dsp_blocks_of(const Design& design, std::uint32_t stage) const;
  std::uint64_t multipliers_of(const Design& design) const;
  bool has_multipliers_for(const Design& design) const;
};

// The descriptor's own design, if it states the factors of every convolution.
std::optional<Design> stated_design(const Space& space);

// A copy of the descriptor that states the design.
Network with_design(Network network, const Space& space, const Design& design);

}  // namespace rvdla::tools
