#pragma once

#include <cstdint>

#include "models/dla/scratchpads.hpp"

namespace rvdla::dla {

// These return an ERROR_CAUSE value. A command that passes stays inside the scratchpads, and writes
// no place twice, which also bounds the host's work for it.
std::uint32_t validate(const Scratchpads& pads, const rvdla_dla_move& command);
std::uint32_t validate(const rvdla_dla_build& build, const rvdla_dla_convolve& command);
std::uint32_t validate(const rvdla_dla_build& build, const rvdla_dla_pool& command);
std::uint32_t validate(const rvdla_dla_build& build, const rvdla_dla_normalise& command);
std::uint32_t validate(const rvdla_dla_build& build, const rvdla_dla_add& command);

}  // namespace rvdla::dla
