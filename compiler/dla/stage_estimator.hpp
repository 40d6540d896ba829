#pragma once

// How a descriptor's layers would best use an array, and their cycles there, with no search for
// slices. It is quick enough to be asked about every array that fits an FPGA.

#include <array>
#include <optional>
#include <tuple>
#include <vector>

#include "compiler/dla/tiling_search.hpp"
#include "compiler/graph/graph.hpp"
#include "compiler/target/folding.hpp"

namespace rvdla::compiler {

// A convolution's workers, convolvers and multipliers, or else a layer's lanes and two ones.
using Factors = std::array<std::uint32_t, 3>;

// All that a descriptor can state about how one layer runs.
struct LayerChoice {
  Factors factors{1, 1, 1};
  std::uint32_t stage = 0;
  std::uint32_t bram_factor = 0;  // 0: the weights stay on chip.
  std::uint32_t look_ahead = 1;

  auto key() const { return std::tie(factors, stage, bram_factor, look_ahead); }
  bool operator<(const LayerChoice& other) const { return key() < other.key(); }
};

// The folding that asks for these factors.
Folding folding_for(const Node& node, const Factors& factors);

// The largest factors that a layer can use, on what the platform states of the accelerator.
Factors largest_factors(const Graph& graph, const Node& node, const rvdla_dla_build& stated);

// The DSP blocks of a stage, counted layer by layer.
class DspDemand {
 public:
  void add(const Node& node, const Factors& factors);
  double blocks(const Fpga& fpga, const rvdla_dla_build& build) const;

 private:
  bool convolves_ = false;
  std::uint32_t lrn_lanes_ = 0;
};

class StageEstimator {
 public:
  // The graph needs no weights. It and the target must outlive the estimator.
  StageEstimator(const Graph& graph, const Target& target, bool for_throughput)
      : graph_(graph), target_(target), for_throughput_(for_throughput) {}

  // Chooses for the layers from `first` up to `end`, and writes that at their places in `choices`.
  // Returns their cycles, or nothing if they do not fit the FPGA. Calls for one array are quickest
  // if they come in a row.
  std::optional<double> choose(std::size_t first, std::size_t end, const Factors& array,
                               std::vector<LayerChoice>& choices);

 private:
  struct Streaming {
    std::uint32_t bram_factor = 0;
    std::uint32_t look_ahead = 1;
    double cycles = 0;
  };
  struct Layer {
    Factors factors{1, 1, 1};
    double cycles = 0;        // With its weights on chip.
    std::uint64_t lines = 0;  // That they take there.
    std::optional<Streaming> streaming;
  };

  void use_array(const Factors& array);
  std::uint32_t lanes_for(const Node& node) const;
  Layer estimate(const Node& node) const;
  std::optional<Streaming> plan_streaming(const Problem& problem, const Layer& layer,
                                          double resident_cycles) const;
  std::vector<std::size_t> in_streaming_order(std::size_t first, std::size_t end) const;

  const Graph& graph_;
  const Target& target_;
  bool for_throughput_;

  // The array that was last asked about, and every layer on it.
  Factors array_{};
  rvdla_dla_build build_{};
  std::vector<Layer> layers_;
};

}  // namespace rvdla::compiler
