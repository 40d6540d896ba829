#pragma once

#include <string>

#include "compiler/backend/image.hpp"
#include "compiler/backend/slices.hpp"
#include "compiler/graph/graph.hpp"

namespace rvdla::compiler {

struct SlicedLayer {
  const Problem& problem;
  const Tiling& tiling;
  const rvdla_dla_build& build;
  const Convolution* convolution;  // Null for pooling.
  std::uint32_t input_offset;      // In the arena.
  std::uint32_t output_offset;
};

// Returns a layer's command list, and appends its weights to the image in the order of the list.
std::string write_commands(const SlicedLayer& layer, Image& image);

}  // namespace rvdla::compiler
