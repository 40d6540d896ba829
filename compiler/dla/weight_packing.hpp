#pragma once

#include <string>
#include <string_view>

#include "compiler/dla/slices.hpp"

namespace rvdla::compiler {

// A slice of a convolution's weights, as weight_move expects them in memory.
std::string pack_weights(const Problem& problem, const rvdla_dla_build& build,
                         std::string_view weights, const Slice& slice,
                         const rvdla_dla_convolve& command);

}  // namespace rvdla::compiler
