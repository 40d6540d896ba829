#pragma once

// docs/reports.md gives the method of both estimates, and how far each can be trusted.

#include "tools/record/run_record.hpp"

namespace rvdla::tools {

// Of the accelerators, as Yosys maps them to a Xilinx 7-series FPGA.
struct Area {
  std::uint64_t dsp_blocks = 0;
  std::uint64_t luts = 0;
  std::uint64_t flip_flops = 0;
  Bytes memory_bytes = 0;
};

Area estimate_area(const sim::AcceleratorConfig& accelerator);

// Of the whole run, in microjoules, by cause.
std::vector<std::pair<const char*, double>> estimate_energy(const RunRecord& record);

}  // namespace rvdla::tools
