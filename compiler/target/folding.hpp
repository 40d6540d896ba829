#pragma once

// What an fpgaConvNet descriptor or partition file asks of the accelerator for one layer. The graph
// carries it as a node's annotation, and does not read it.

#include <any>
#include <cstdint>
#include <optional>
#include <string>

namespace rvdla::compiler {

// How much of an axis of the accelerator a layer asks for, and the name of the field that asked.
struct Factor {
  std::optional<std::uint32_t> value;
  std::string field;
};

// Where a convolution's weights are to be between one use and the next.
enum class Residency : std::uint8_t { None, OnChipIfRoom, OnChip, Streamed };

struct WeightStorage {
  Residency residency = Residency::None;
  std::uint64_t kernels = 0;  // Streamed: how many are on chip at a time.
  // How many outputs each fetch of them serves. 0 leaves that to the compiler.
  std::uint64_t pixels = 0;
};

struct Folding {
  // Of a convolution.
  Factor workers;
  Factor convolvers;
  Factor multipliers;
  WeightStorage storage;
  // Of pooling, LRN and addition.
  Factor lanes;
  // The workers and convolvers, which are then equal, take a group each.
  bool depthwise = false;
  // fpgaConvNet's cycles, if they are a partition file's. Those of a descriptor follow from the
  // rest.
  std::uint64_t estimate = 0;
};

// A node without this annotation asks for nothing.
inline const Folding& folding_in(const std::any& annotation) {
  static const Folding kNothing;
  const auto* folding = std::any_cast<Folding>(&annotation);
  return folding != nullptr ? *folding : kNothing;
}

}  // namespace rvdla::compiler
