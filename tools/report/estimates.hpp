#pragma once

// docs/reports.md gives the method of both estimates, and how far each can be trusted.

#include "compiler/target/fpga.hpp"
#include "tools/record/run_record.hpp"

namespace rvdla::tools {

using Area = compiler::RtlArea;

// Of all the accelerators.
Area estimate_area(const sim::AcceleratorConfig& accelerator);
// The four resources as one number, in LUTs.
double combined_area(const Area& area);

// Of the whole run, in microjoules, by cause.
std::vector<std::pair<const char*, double>> estimate_energy(const RunRecord& record);

}  // namespace rvdla::tools
