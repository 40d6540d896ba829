#pragma once

#include "tlm/plugins/site.hpp"

namespace rvdla::sim {

// Each Verilates the site's module if need be, and wires it to the platform.
void make_verilog_device(Site& site, const RtlConfig& config);
// The module has the ports of CFU Playground's custom function units.
void make_verilog_instructions(Site& site, const RtlConfig& config);

}  // namespace rvdla::sim
