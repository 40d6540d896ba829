#pragma once

#include <string>
#include <vector>

namespace rvdla::tools {

// This program, and the firmware that it runs.
std::vector<std::string> simulator_files();

}  // namespace rvdla::tools
