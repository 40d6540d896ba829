#include "tools/infer/error_meter.hpp"

namespace rvdla::tools {

void ErrorMeter::observe(const compiler::LoadableLayer& layer, std::uint64_t input,
                         std::string_view output) {
  if (!network_.reference || input >= std::min<std::uint64_t>(kInputs, inputs_.count)) return;
  if (!evaluation_) evaluation_.emplace(*network_.reference);
  // A network with a state has one stage, so its inputs come here in order.
  if (evaluated_ != input) values_ = evaluation_->step(inputs_.get(input));
  evaluated_ = input;
  // Conversions that quantising added have no counterpart.
  const compiler::TensorId id = network_.outputs.at(layer.name);
  if (id >= values_.size()) return;
  const compiler::Format format = compiler::format_of(layer.record.output);
  LayerError& error = errors_[layer.name];
  for (std::size_t i = 0; i < values_[id].size(); ++i) {
    const double expected = values_[id][i];
    if (!std::isfinite(expected)) continue;
    const double difference = std::abs(format.real(output, i) - expected);
    error.largest = std::max(error.largest, difference);
    error.error_energy += difference * difference;
    error.signal_energy += expected * expected;
  }
}

std::optional<LayerError> ErrorMeter::error_of(const std::string& layer) const {
  const auto found = errors_.find(layer);
  if (found == errors_.end()) return std::nullopt;
  return found->second;
}

}  // namespace rvdla::tools
