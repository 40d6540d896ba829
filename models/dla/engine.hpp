#pragma once

// What the engine computes, for commands that are valid. docs/arithmetic.md states the rounding.

#include "models/dla/scratchpads.hpp"

namespace rvdla::dla {

// These return how many results saturated.
std::uint64_t execute(const rvdla_dla_build& build, const rvdla_dla_convolve& command,
                      Scratchpads& pads);
std::uint64_t execute(const rvdla_dla_build& build, const rvdla_dla_pool& command,
                      Scratchpads& pads);
std::uint64_t execute(const rvdla_dla_build& build, const rvdla_dla_normalise& command,
                      Scratchpads& pads);
std::uint64_t execute(const rvdla_dla_build& build, const rvdla_dla_add& command,
                      Scratchpads& pads);

}  // namespace rvdla::dla
