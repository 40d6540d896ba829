#pragma once

#include "compiler/backend/slices.hpp"
#include "compiler/target.hpp"

namespace rvdla::compiler {

bool can_be_sliced(const Problem& problem, const rvdla_dla_build& build);

// The tiling with the fewest estimated cycles. Even a layer that fits is often sliced, since that
// hides its moves. The problem must be one that can be sliced.
Tiling best_tiling(const Problem& problem, const Target& target);

}  // namespace rvdla::compiler
