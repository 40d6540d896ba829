#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tlm/plugin_config.hpp"
#include "tlm/rtl/rtl_config.hpp"

namespace rvdla::sim {

struct BlockSpec {
  std::string folder;  // Under rtl/.
  std::string top;
  std::vector<std::pair<std::string, std::uint32_t>> parameters;
};

// The path of the block's shared library. One that is not in the user's cache is Verilated first.
std::string build_block(const BlockSpec& spec, const RtlConfig& config);

struct UserBlock {
  struct Port {
    std::string name;    // In the Verilog.
    std::string member;  // In Verilator's class.
    bool is_input;
    unsigned bits;
  };

  std::string library;
  std::vector<Port> ports;
};

// The same for a plug-in's Verilog.
UserBlock build_user_block(const PluginConfig& plugin, const RtlConfig& config);

}  // namespace rvdla::sim
