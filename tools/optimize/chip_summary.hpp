#pragma once

// The result of the search for a chip, in words. Every cycle count in it is simulated.

#include "tools/optimize/candidates.hpp"

namespace rvdla::tools {

// By the first objective. Less is not worth a mention.
inline constexpr double kLeastChipGain = 0.005;

// `unconfirmed` are the constraints that bind by the estimate, with no simulation left to check.
std::string summarise_chip(const ChipSpace& space, const Candidates& candidates,
                           const std::vector<std::size_t>& unconfirmed);

// One line, for a design that does not meet the constraints.
std::string describe_nearest(const ChipSpace& space, const Candidate& nearest);

}  // namespace rvdla::tools
