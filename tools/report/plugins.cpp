#include "tools/report/plugins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/value.hpp>

namespace rvdla::tools {
namespace {

using Counts = std::vector<std::pair<std::string, std::uint64_t>>;

// Only what is counted for its kind.
Counts counts_of(const RunRecord& record, std::size_t index) {
  const sim::PlatformConfig& platform = record.settings.platform;
  const sim::PluginConfig& plugin = platform.plugins[index];
  const sim::PluginTotals& totals = record.outcome.plugins.at(index);
  Counts counts{{"busy_cycles", totals.busy_cycles}};
  if (plugin.kind == sim::PluginKind::Core) {
    if (!platform.runs_verilog(plugin)) return {};
    counts.emplace_back("checked_instructions", totals.checked_instructions);
  } else if (plugin.kind == sim::PluginKind::Instruction) {
    counts.emplace_back("instructions", totals.instructions);
  } else if (plugin.builtin.empty() || platform.runs_verilog(plugin)) {
    counts.insert(counts.end(), {{"read_bytes", totals.read_bytes},
                                 {"written_bytes", totals.written_bytes},
                                 {"contention_cycles", totals.contention_cycles}});
  }
  return counts;
}

}  // namespace

void add_plugin_totals(const RunRecord& record, boost::json::object& top) {
  const sim::PlatformConfig& platform = record.settings.platform;
  if (record.outcome.plugins.empty()) return;
  boost::json::array& list = top["plugins"].emplace_array();
  for (std::size_t i = 0; i < record.outcome.plugins.size(); ++i) {
    const sim::PluginConfig& plugin = platform.plugins[i];
    boost::json::object entry{{"name", plugin.name},
                              {"use", platform.runs_verilog(plugin) ? "verilog" : "model"}};
    for (const auto& [key, count] : counts_of(record, i)) entry[key] = count;
    list.push_back(entry);
  }
}

std::string format_plugins(const RunRecord& record) {
  const sim::PlatformConfig& platform = record.settings.platform;
  std::string text;
  for (std::size_t i = 0; i < record.outcome.plugins.size(); ++i) {
    const sim::PluginConfig& plugin = platform.plugins[i];
    text += fmt::format("Plug-in {} ({})", plugin.name,
                        platform.runs_verilog(plugin) ? "Verilog" : "model");
    char separator = ':';
    for (auto [key, count] : counts_of(record, i)) {
      std::replace(key.begin(), key.end(), '_', ' ');
      text += fmt::format("{} {} {}", separator, count, key);
      separator = ',';
    }
    text += ".\n";
  }
  return text;
}

}  // namespace rvdla::tools
