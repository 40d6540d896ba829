#pragma once

// The single changes to a platform that are worth simulating for advice.

#include "tools/optimize/axes.hpp"
#include "tools/optimize/estimator.hpp"

namespace rvdla::tools {

// They have no cycles or costs yet. Of two for one setting, the smaller step comes first.
using Changes = std::vector<Advice::Change>;

// Of the cycles. Less is not worth telling.
inline constexpr double kLeastGain = 0.005;
// A step is large enough once it has this share of what a larger one gains.
inline constexpr double kMostOfTheGain = 0.85;

Advice::Change more_of(const AxisRow& row, std::uint64_t from, std::uint64_t to);

// Of the core, the bus and the memories. `settings` are those of the run.
Changes system_changes(const Settings& settings);
// The same for what only matters if the network is compiled and placed again.
Changes placement_changes(const Settings& settings, const Placement& placement);

// Twice as much of each part of the accelerator.
Changes doubled_parts(const rvdla_dla_build& build);
// The steps of each part that gain most by the estimate, and those that gain most for their size.
Changes estimated_steps(Estimator& estimator, const Settings& stated, std::uint64_t inputs);

}  // namespace rvdla::tools
