#pragma once

// Devices' registers as a debugger or a script sees them: as bytes.

#include "tlm/platform.hpp"

namespace rvdla::tools {

// With no side effect.
std::optional<char> peek_register_byte(sim::Platform& platform, Address address);

// Each register in turn, with all the effects of a store by the core. Returns false at the first
// that refuses.
bool write_registers(sim::Platform& platform, Address address, std::string_view bytes);

}  // namespace rvdla::tools
