#include "tools/record/core_share.hpp"

#include <fmt/core.h>

namespace rvdla::tools {

std::vector<CoreReason> core_cycles_by_reason(const RunRecord& record) {
  std::map<std::string, CoreReason> totals;
  for (const LayerRecord& layer : record.layers) {
    if (!layer.compiled || !layer.compiled->on_core()) continue;
    CoreReason& total = totals[layer.compiled->reason];
    total.reason = layer.compiled->reason;
    total.layers += 1;
    total.cycles += layer.measured.all.cycles;
  }
  std::vector<CoreReason> reasons;
  reasons.reserve(totals.size());
  for (const auto& [reason, total] : totals) reasons.push_back(total);
  std::stable_sort(reasons.begin(), reasons.end(),
                   [](const CoreReason& a, const CoreReason& b) { return a.cycles > b.cycles; });
  return reasons;
}

std::optional<std::string> explain_idle_accelerator(const RunRecord& record) {
  const std::vector<CoreReason> reasons = core_cycles_by_reason(record);
  if (reasons.empty() || reasons[0].reason == compiler::kBackendIsCpu) return std::nullopt;
  Cycles on_core = 0;
  for (const CoreReason& each : reasons) on_core += each.cycles;
  const Cycles inference = std::max<Cycles>(record.phase("inference"), 1);
  if (2 * on_core <= inference) return std::nullopt;
  return fmt::format(
      "the accelerator is mostly idle: layers on the core take {}% of the inference, chiefly "
      "because {}",
      std::min<Cycles>(100 * on_core / inference, 100), reasons[0].reason);
}

}  // namespace rvdla::tools
