#pragma once

// The search by estimate, which says what is worth simulating.

#include "tools/optimize/design.hpp"

namespace rvdla::tools {

// Designs that should fit, the most promising first. If the space has no more than `few` in all,
// they are all here.
std::vector<Design> propose_designs(const Space& space, std::size_t few);

// Those that differ from it in one factor, by a step.
std::vector<Design> neighbours_of(const Space& space, const Design& design);

}  // namespace rvdla::tools
