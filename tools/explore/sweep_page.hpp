#pragma once

#include "tools/explore/results.hpp"

namespace rvdla::tools {

// One page that needs no other file.
std::string format_sweep_page(const SweepPlan& plan, const std::vector<PointResult>& results,
                              const std::string& simulator_hash);

// The same from the text of a results.csv, which lacks the objectives and the commands.
std::string format_stored_sweep_page(std::string_view csv, const std::string& path);

}  // namespace rvdla::tools
