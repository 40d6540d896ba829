#pragma once

// What the engine computes, for commands that are valid. docs/arithmetic.md states the rounding.

#include "models/dla/scratchpads.hpp"

namespace rvdla::dla {

void execute(const rvdla_dla_build& build, const rvdla_dla_convolve& command, Scratchpads& pads);
void execute(const rvdla_dla_pool& command, Scratchpads& pads);

}  // namespace rvdla::dla
