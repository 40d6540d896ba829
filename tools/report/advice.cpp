#include "tools/report/advice.hpp"

#include <fmt/format.h>

#include <charconv>

namespace rvdla::tools {
namespace {

double percent_of(const Advice& advice, const Advice::Change& change) {
  return 100 * (static_cast<double>(change.cycles) / static_cast<double>(advice.baseline) - 1);
}

// Such as "8 more window entries: -11.0% cycles for 64 bytes".
std::string describe(const Advice& advice, const Advice::Change& change) {
  std::vector<std::string> costs;
  if (change.added_multipliers > 0)
    costs.push_back(fmt::format("{} multipliers", change.added_multipliers));
  if (change.added_bytes > 0) costs.push_back(fmt::format("{} bytes", change.added_bytes));
  if (change.added_luts > 0)
    costs.push_back(fmt::format("an estimated {} LUTs", change.added_luts));
  std::string text = fmt::format("{}: {:.1f}% cycles", change.action, percent_of(advice, change));
  if (!costs.empty()) text += fmt::format(" for {}", fmt::join(costs, ", "));
  return text;
}

json::value number_or_word(const std::string& text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && *end == '\0') return number;
  return json::value(text);
}

}  // namespace

void add_advice(const RunRecord& record, json::object& top) {
  if (!record.advice) return;
  const Advice& advice = *record.advice;
  json::array changes;
  for (const Advice::Change& change : advice.changes) {
    changes.push_back(json::object{{"setting", change.setting},
                                   {"from", number_or_word(change.from)},
                                   {"to", number_or_word(change.to)},
                                   {"cycles", change.cycles},
                                   {"change_percent", percent_of(advice, change)},
                                   {"added",
                                    {{"scratchpad_bytes", change.added_bytes},
                                     {"multipliers", change.added_multipliers},
                                     {"estimated_luts", change.added_luts}}},
                                   {"text", describe(advice, change)}});
  }
  top["advice"] = {{"figure", advice.figure},
                   {"baseline", advice.baseline},
                   {"simulated", advice.simulated},
                   {"changes", changes}};
}

std::string format_advice(const RunRecord& record) {
  if (!record.advice) return {};
  const Advice& advice = *record.advice;
  if (advice.changes.empty())
    return fmt::format("\nOf {} simulated changes, none gains 0.5%.\n", advice.simulated);
  std::string text = fmt::format("\nWhat to change next, of {} simulated changes, against {} {}:\n",
                                 advice.simulated, advice.baseline,
                                 advice.figure == "cycles" ? "cycles" : "cycles of inference");
  for (const Advice::Change& change : advice.changes)
    text +=
        fmt::format("  {} (--set {}={})\n", describe(advice, change), change.setting, change.to);
  return text;
}

}  // namespace rvdla::tools
