#pragma once

// How a layer is cut into slices, and the command and the moves that one slice needs.

#include <array>
#include <cstdint>
#include <optional>

#include "models/dla/timing/geometry.hpp"

namespace rvdla::compiler {

// The loops of a layer. The last three are summed over.
enum Dim : std::size_t { kGroups, kOutputs, kRows, kColumns, kInputs, kKernelRows, kKernelColumns };
inline constexpr std::size_t kDims = 7;
using Sizes = std::array<std::uint32_t, kDims>;

// A layer in the accelerator's terms. Pooling is a group for each channel, with no weights.
struct Problem {
  dla::Axis y;
  dla::Axis x;
  std::uint32_t groups = 1;
  std::uint32_t inputs = 1;   // Of each group.
  std::uint32_t outputs = 1;  // Of each group.
  std::optional<std::uint32_t> pool_kind;
  std::uint16_t workers = 1;
  std::uint16_t convolvers = 1;
  std::uint16_t multipliers = 1;
  std::uint16_t lanes = 1;
  std::uint16_t shift = 0;
  std::int16_t output_min = 0;
  std::int16_t output_max = 0;

  Sizes sizes() const;
};

struct Tiling {
  // A tile of several groups holds each of them whole.
  Sizes tile{};
  // Whether all the pixels are done for one slice of weights, or all the weights for one of pixels.
  bool weights_outermost = true;
};

// How many different slices of each operand a tiling has. One may fill its scratchpad; more take
// turns in its halves, so that a move overlaps the computation before it.
struct SliceCounts {
  SliceCounts(const Problem& problem, const Sizes& tile);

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

// These commands have dense views, and every offset in a scratchpad is zero.
rvdla_dla_convolve convolve_command(const Problem& problem, const Sizes& size,
                                    const rvdla_window& window);
rvdla_dla_pool pool_command(const Problem& problem, const Sizes& size, const rvdla_window& window);

// Moves, with as few runs as the strides allow. Opcodes and offsets are left to the caller.
// A box of height x width x channels, in a tensor of the given width and channels.
rvdla_dla_move box_move(std::uint32_t height, std::uint32_t width, std::uint32_t channels,
                        std::uint32_t tensor_width, std::uint32_t tensor_channels);
// A command's weights. In memory they leave out the multipliers and convolvers that it does not
// use.
rvdla_dla_move weight_move(const rvdla_dla_build& build, const rvdla_dla_convolve& command);

}  // namespace rvdla::compiler
