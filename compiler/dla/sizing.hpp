#pragma once

// The rules by which a stage's layers size its accelerator and share it. The backend's passes and
// the estimate that guides `rvdla optimize` both follow them.

#include "compiler/graph/graph.hpp"
#include "compiler/target/folding.hpp"
#include "compiler/target/target.hpp"

namespace rvdla::compiler {

// The smallest factor that takes as few steps over `size` as all `built` lanes would. It leaves
// the fewest idle lanes to be loaded with weights.
inline std::uint32_t smallest_factor(std::uint64_t size, std::uint32_t built) {
  return ceil_div(size, ceil_div(size, built));
}

// What the layers of a stage ask of the array and of the pooling lanes.
class ArrayDemand {
 public:
  void add(const Node& node, const Folding& folding);
  // Fills in what `stated` leaves at zero. Among several stages, one does not get what none of its
  // layers could use.
  rvdla_dla_build build(rvdla_dla_build stated, bool only_stage) const;

 private:
  struct AxisDemand {
    void add(const Factor& factor);
    std::uint32_t size(std::uint32_t stated, std::uint32_t usual, bool only_stage) const;

    bool used = false;
    std::uint32_t largest = 0;
  };

  AxisDemand workers_;
  AxisDemand convolvers_;
  AxisDemand multipliers_;
  AxisDemand lanes_;
};

// The lines that the weight scratchpad has, or may grow to beside the rest of this build.
std::uint64_t weight_line_budget(const Target& target, const rvdla_dla_build& build);

// What is left of such a budget for resident weights, once some layer has to stream.
std::uint64_t lines_beside_streaming(std::uint64_t budget);

inline constexpr std::uint64_t kLeastStreamingLines = 2;

}  // namespace rvdla::compiler
