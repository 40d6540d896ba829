#pragma once

#include <vector>

#include "models/core/context.hpp"
#include "models/core/x86/code_buffer.hpp"
#include "models/core/x86/region.hpp"

namespace rvdla::core::x64 {

// Assembles a region, and returns the jumps out of it that still wait for their targets.
std::vector<Link> emit_region(const Context& context, const Region& region,
                              const CodeBuffer& buffer, x86::Assembler& as);

}  // namespace rvdla::core::x64
