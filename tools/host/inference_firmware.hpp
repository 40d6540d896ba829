#pragma once

#include <string>
#include <vector>

#include "models/core/config.hpp"

namespace rvdla::tools {

// The path of our inference firmware for a core with this ISA. That for version 1 of the
// loadable has fewer kernels, and so leaves more RAM.
std::string inference_firmware_for(const core::Isa& isa, std::uint32_t loadable_version);
// All the paths that it can give.
std::vector<std::string> all_inference_firmware();

}  // namespace rvdla::tools
