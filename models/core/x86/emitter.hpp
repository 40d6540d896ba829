#pragma once

#include "models/core/context.hpp"
#include "models/core/x86/code_buffer.hpp"
#include "models/core/x86/region.hpp"

namespace rvdla::core::x64 {

// Assembles a region of `code`, and returns its ways in and out.
Linkage emit_region(Context& context, const CodeCache& code, const Region& region,
                    const CodeBuffer& buffer, x86::Assembler& as);

}  // namespace rvdla::core::x64
