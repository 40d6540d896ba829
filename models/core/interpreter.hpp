#pragma once

#include "models/core/context.hpp"

namespace rvdla::core {

enum class Stop : std::uint8_t { AtDeadline, AtJump, AfterOne };

// The reference engine. Runs at least one instruction or enters an interrupt, and returns as `stop`
// says or after any instruction that may have changed the deadline or the interrupts.
void interpret(Context& context, Stop stop);

}  // namespace rvdla::core
