#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "spec/units.hpp"

namespace rvdla::sim {

struct WaveConfig {
  std::string path;  // Empty for none. It ends in .fst or .vcd.
  Cycles first = 0;
  Cycles last = kNever;
  std::uint64_t period_ps = 2;
};

// What runs of a plug-in that has both a model and Verilog.
enum class PluginChoice : std::uint8_t { AsStated, Model, Verilog };

// Which blocks are RTL. With both, so is the arbiter between them.
struct RtlConfig {
  bool dla = false;
  bool core = false;
  std::string sources;  // The folder that the build copies rtl/ to.
  WaveConfig waves;
  // The chance that the bus withholds a grant from the accelerator, in each cycle.
  std::uint32_t stall_percent = 0;
  std::uint32_t stall_seed = 0;  // It also picks the values that flip-flops start with.
  std::function<void(const std::string&)> say = [](const std::string&) {};
  PluginChoice plugins = PluginChoice::AsStated;
};

}  // namespace rvdla::sim
