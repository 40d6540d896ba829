#pragma once

#include <string>
#include <vector>

#include "models/core/config.hpp"

namespace rvdla::tools {

// The path of our inference firmware for a core with this ISA.
std::string inference_firmware_for(const core::Isa& isa);
// All the paths that it can give.
std::vector<std::string> all_inference_firmware();

}  // namespace rvdla::tools
