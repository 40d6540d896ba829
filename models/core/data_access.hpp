#pragma once

#include "models/core/context.hpp"

namespace rvdla::core {

// Runs any load, store or atomic: to a device, across a word boundary, or into code. The engines
// handle aligned accesses to main RAM themselves.
void execute_access(Context& context, const Instruction& instruction);

}  // namespace rvdla::core
