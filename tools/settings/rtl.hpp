#pragma once

#include <string>

#include "tools/settings/settings.hpp"

namespace rvdla::tools {

struct RtlOptions {
  std::string blocks;  // "dla", "core", "all", or empty.
  std::string waves;
  std::string window;  // FIRST:LAST, or empty.
};

// FIRST:LAST
std::pair<Cycles, Cycles> parse_window(std::string_view option, std::string_view text);

// Refuses whatever the RTL would otherwise ignore.
sim::RtlConfig rtl_config(const RtlOptions& options, const Settings& settings,
                          bool has_camera = false);

}  // namespace rvdla::tools
