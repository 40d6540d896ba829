#pragma once

#include "tlm/cpu.hpp"
#include "tlm/platform.hpp"

namespace rvdla::sim {

// Verilates the user's core if need be, and checks its ports. The core keeps `totals` up to date.
Cpu::MakeCore verilog_core_maker(const PluginConfig& plugin, const RtlConfig& rtl,
                                 const core::Config& model, PluginTotals& totals);

}  // namespace rvdla::sim
