#pragma once

#include "models/core/context.hpp"

namespace rvdla::core {

// A semihosting call is an ebreak between `slli x0, x0, 31` and `srai x0, x0, 7`.
bool is_host_call(Bus& bus, Address ebreak);

// Returns false, and halts the hart with a Fault, if no handler can run at the vector.
bool admit_trap(Hart& hart, const Trap& trap, Address vector, bool vector_has_memory);

// Enters the handler, or halts the hart with a Fault if none can run.
void take_trap(Context& context, Cause cause, std::uint32_t value);

// Takes the pending interrupt of highest priority. There must be one.
void take_interrupt(Context& context);

// Ends a sleep, in a cycle in which an interrupt of mie is pending.
void wake(Context& context);

// Runs a fence as a jump to the next instruction.
void refetch(Context& context, const Instruction& instruction);

// Instructions of Kind::System.
void execute_system(Context& context, const Instruction& instruction);

}  // namespace rvdla::core
