#pragma once

#include "models/core/context.hpp"

namespace rvdla::core {

// Enters the handler, or halts the hart with a Fault if none can run.
void take_trap(Context& context, Cause cause, std::uint32_t value);

// Takes the pending interrupt of highest priority. At least one is pending and enabled.
void take_interrupt(Context& context);

// Instructions of Kind::System.
void execute_system(Context& context, const Instruction& instruction);

}  // namespace rvdla::core
