#pragma once

#include "tools/infer/network_source.hpp"
#include "tools/record/run_record.hpp"

namespace rvdla::tools {

// Compares the layers that the firmware computed with the network in floating point.
class ErrorMeter {
 public:
  // Evaluating the reference is slow, so only this many inputs are measured.
  static constexpr std::uint64_t kInputs = 16;

  ErrorMeter(const PlacedNetwork& network, const compiler::Samples& inputs)
      : network_(network), inputs_(inputs) {}

  void observe(const compiler::LoadableLayer& layer, std::uint64_t input, std::string_view output);
  std::optional<LayerError> error_of(const std::string& layer) const;

 private:
  const PlacedNetwork& network_;
  const compiler::Samples& inputs_;
  std::optional<compiler::Evaluation> evaluation_;
  std::optional<std::uint64_t> evaluated_;
  std::vector<compiler::Reals> values_;
  std::map<std::string, LayerError> errors_;
};

}  // namespace rvdla::tools
