#include "compiler/dla/sizing.hpp"

namespace rvdla::compiler {

void ArrayDemand::AxisDemand::add(const Factor& factor) {
  used = true;
  largest = std::max(largest, factor.value.value_or(0));
}

std::uint32_t ArrayDemand::AxisDemand::size(std::uint32_t stated, std::uint32_t usual,
                                            bool only_stage) const {
  if (stated != 0) return stated;
  if (largest != 0) return largest;
  if (used || only_stage) return usual;
  return 1;
}

void ArrayDemand::add(const Node& node, const Folding& folding) {
  if (node.as<Convolution>() != nullptr) {
    workers_.add(folding.workers);
    convolvers_.add(folding.convolvers);
    multipliers_.add(folding.multipliers);
  }
  const bool folds_addition = node.as<Elementwise>() != nullptr && folding.lanes.value;
  if (node.as<Pooling>() != nullptr || node.as<Lrn>() != nullptr || folds_addition)
    lanes_.add(folding.lanes);
}

rvdla_dla_build ArrayDemand::build(rvdla_dla_build stated, bool only_stage) const {
  stated.workers = workers_.size(stated.workers, kDefaultBuild.workers, only_stage);
  stated.convolvers = convolvers_.size(stated.convolvers, kDefaultBuild.convolvers, only_stage);
  stated.multipliers = multipliers_.size(stated.multipliers, kDefaultBuild.multipliers, only_stage);
  stated.pool_lanes = lanes_.size(stated.pool_lanes, kDefaultBuild.pool_lanes, only_stage);
  return with_defaults(stated);
}

std::uint64_t weight_line_budget(const Target& target, const rvdla_dla_build& build) {
  if (target.accelerator.weight_lines != 0) return target.accelerator.weight_lines;
  return std::max<std::uint64_t>(target.device.lines_for(build), kDefaultBuild.weight_lines);
}

std::uint64_t lines_beside_streaming(std::uint64_t budget) {
  return budget - std::max(kLeastStreamingLines, budget / 2);
}

}  // namespace rvdla::compiler
