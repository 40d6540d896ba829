#pragma once

// How runs differ in what they were given, and whether their cycles can be compared at all.

#include "tools/report/comparison.hpp"

namespace rvdla::tools {

// Each setting, option and file that is not the same in all the runs.
std::vector<ComparedLine> find_differences(const std::vector<StoredRun>& runs);

// What a report says when that finds nothing.
inline constexpr std::string_view kNothingDiffers =
    "The runs have the same settings, options and input files.";

// Each reason why a change in cycles or energy may not mean what it seems to.
std::vector<std::string> find_cautions(const std::vector<StoredRun>& runs);

}  // namespace rvdla::tools
