#pragma once

#include "compiler/dla/slices.hpp"
#include "compiler/target/target.hpp"

namespace rvdla::compiler {

// What a convolution's slices must respect.
struct WeightRules {
  bool resident = false;
  // If not resident: the lines that they stream through and, unless 0, the most kernels in a slice
  // and the most output pixels that one fetch of them serves.
  std::uint64_t lines = 0;
  std::uint64_t kernels = 0;
  std::uint64_t pixels = 0;
};

// The system around a layer.
struct LayerHardware {
  const rvdla_dla_build& build;
  const Target& target;
  memory::PortTiming input_memory;
  memory::PortTiming output_memory;
};

// The rows and columns of the block of at most `pixels` of which the fewest cover an image.
std::pair<std::uint32_t, std::uint32_t> block_of_pixels(std::uint32_t height, std::uint32_t width,
                                                        std::uint64_t pixels);

bool can_be_sliced(const Problem& problem, const rvdla_dla_build& build);

// The tiling with the fewest estimated cycles. Even a layer that fits is often sliced, since that
// hides its moves. The problem must be one that can be sliced.
Tiling best_tiling(const Problem& problem, const WeightRules& rules, const LayerHardware& around);

// In cycles of the system, for the first input and for those that find resident weights on chip.
struct LayerEstimate {
  double first = 0;
  double warm = 0;
};

// The cycles of a computation and its moves, when slicing hides most of the shorter of the two.
double overlapped_cycles(double computing, double moving);

// With no search: the layer as one slice, but with its moves and computation overlapped.
LayerEstimate quick_estimate(const Problem& problem, const LayerHardware& around);

}  // namespace rvdla::compiler
