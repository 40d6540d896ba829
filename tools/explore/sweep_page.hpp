#pragma once

#include "tools/explore/results.hpp"

namespace rvdla::tools {

// One page that needs no other file. Only its chart needs scripts.
std::string format_sweep_page(const SweepPlan& plan, const std::vector<PointResult>& results,
                              const std::string& simulator_hash);

}  // namespace rvdla::tools
