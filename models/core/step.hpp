#pragma once

#include "models/core/context.hpp"

namespace rvdla::core {

// Runs any one instruction, or enters the interrupt that comes before it. The pipeline runs beside
// it, and every fetch and access goes to its memory, so no wait has to be known beforehand.
// At a breakpoint it stops once the instruction is in the decoder.
void step(Context& context);

// The first part of step(), which is not repeated: it passes cycles until the instruction is in the
// decoder. Returns false if an interrupt is to be entered instead.
bool await_instruction(Context& context);

// Passes cycles until the decoder can see a word of code, but stops short of the deadline.
void await_word(Context& context);

// Passes the cycles from a failed access to its answer. If it was its instruction's last access,
// the next instruction can enter the decoder meanwhile, and even redirect the fetch.
void await_bus_error(Context& context, const Instruction& failed, bool was_last);

}  // namespace rvdla::core
