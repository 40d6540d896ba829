#pragma once

#include <filesystem>

#include "spec/platform.pb.h"
#include "tlm/plugin_config.hpp"

namespace rvdla::tools {

// A path that a file in `folder` gives, made absolute.
std::string resolve_path(const std::filesystem::path& folder, const std::string& path);

// Reads the file lists, and finds all that a build may read. The paths in `verilog` are absolute.
sim::VerilogConfig read_verilog(const settings::Plugin::Verilog& verilog);

}  // namespace rvdla::tools
