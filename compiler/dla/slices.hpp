#pragma once

// How a layer is cut into slices, and the command and the moves that one slice needs.

#include <array>
#include <cstdint>
#include <variant>

#include "models/dla/timing/geometry.hpp"

namespace rvdla::compiler {

// The loops of a layer. The last three are summed over.
enum Dim : std::size_t { kGroups, kOutputs, kRows, kColumns, kInputs, kKernelRows, kKernelColumns };
inline constexpr std::size_t kDims = 7;
using Sizes = std::array<std::uint32_t, kDims>;

using Command =
    std::variant<rvdla_dla_convolve, rvdla_dla_pool, rvdla_dla_normalise, rvdla_dla_add>;

// A layer in the accelerator's terms. All but a convolution are a group for each channel, and an
// addition is one pixel.
struct Problem {
  Command prototype;  // With all that is the same in every slice.
  dla::Axis y;
  dla::Axis x;
  std::uint32_t groups = 1;
  std::uint32_t inputs = 1;   // Of each group.
  std::uint32_t outputs = 1;  // Of each group.
  // If not 0, how many multipliers may take any vectors of the window, not just taps.
  std::uint32_t packing = 0;

  const rvdla_dla_convolve* convolution() const {
    return std::get_if<rvdla_dla_convolve>(&prototype);
  }
  bool is_depthwise() const;
  Bytes element_bytes() const;
  std::uint32_t operands() const {
    return std::holds_alternative<rvdla_dla_add>(prototype) ? 2 : 1;
  }
  // Of the channel scratchpad, for this many output channels.
  Bytes record_bytes(std::uint64_t channels) const;

  Sizes sizes() const;
  // How much of each loop the engine takes at once.
  Sizes units() const;
  // The least of each loop that a slice can have.
  Sizes least() const;
};

// What the search expects of a tiling, for one image.
struct TilingCost {
  // In cycles of the system, for the first input and for those that find resident weights on chip.
  double first = 0;
  double warm = 0;
  // That are moved for the first.
  double activation_bytes = 0;
  double weight_bytes = 0;
};

struct Tiling {
  // A tile of several groups holds each of them whole.
  Sizes tile{};
  // Whether all the pixels are done for one slice of weights, or all the weights for one of pixels.
  bool weights_outermost = true;
  TilingCost cost{};
};

// How many different slices of each operand a tiling has. One may fill its scratchpad; more take
// turns in its halves, so that a move overlaps the computation before it.
struct SliceCounts {
  SliceCounts(const Sizes& whole, const Sizes& tile);

  std::uint64_t groups;
  std::uint64_t outputs;
  std::uint64_t pixels;
  std::uint64_t reductions;

  std::uint64_t of_input() const { return groups * pixels * reductions; }
  std::uint64_t of_weights() const { return groups * outputs * reductions; }
  std::uint64_t of_bias() const { return groups * outputs; }
  std::uint64_t of_output() const { return groups * outputs * pixels; }
};

// Where the second buffer of a scratchpad of bytes starts.
constexpr std::uint32_t half_of(std::uint32_t bytes) { return bytes / 8 * 4; }

struct Slice {
  Sizes first{};
  Sizes size{};
};

// The part of an input axis that some outputs and taps need.
struct AxisSlice {
  AxisSlice(const dla::Axis& whole, std::int64_t first_output, std::int64_t outputs,
            std::int64_t first_tap, std::int64_t taps);

  std::int64_t first_input;
  dla::Axis axis;
};

// It has dense views, and its operands start at offset zero of their scratchpads.
Command command_for(const Problem& problem, const Sizes& size, const rvdla_window& window);

// Of a convolution: the lines of one slice's weights, and of all those of a tiling.
std::uint64_t weight_lines(const Problem& problem, const Sizes& size);
std::uint64_t total_weight_lines(const Problem& problem, const Sizes& tile);

// Moves, with as few runs as the strides allow. Opcodes and offsets are left to the caller.
rvdla_dla_move run_move(std::uint32_t bytes);
// A box of height x width pixels, in a tensor of the given width. Pixels are measured in bytes.
rvdla_dla_move box_move(std::uint32_t height, std::uint32_t width, std::uint32_t pixel,
                        std::uint32_t tensor_width, std::uint32_t tensor_pixel);
// A command's weights. In memory they leave out the multipliers and convolvers that it does not
// use.
rvdla_dla_move weight_move(const rvdla_dla_build& build, const rvdla_dla_convolve& command);

}  // namespace rvdla::compiler
