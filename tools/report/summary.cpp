#include <fmt/core.h>

#include <algorithm>

#include "tools/report/run_record.hpp"

namespace rvdla::tools {

std::string format_summary(const RunRecord& record) {
  std::size_t width = std::string_view("sensor_setup").size();
  for (const LayerRecord& layer : record.layers) width = std::max(width, layer.name.size());

  std::string text = fmt::format("\n{:<{}}  {:<4}  {:>14}  {:>12}  {:>14}\n", "step", width, "unit",
                                 "cycles", "ms", "MACs");
  const auto row = [&](std::string_view name, std::string_view unit, Cycles cycles,
                       std::uint64_t macs) {
    text += fmt::format("{:<{}}  {:<4}  {:>14}  {:>12.3f}", name, width, unit, cycles,
                        record.seconds(cycles) * 1e3);
    text += macs != 0 ? fmt::format("  {:>14}\n", macs) : "\n";
  };
  Cycles inference = 0;
  for (const Interval& phase : record.phases) {
    if (phase.name != "inference") {
      row(phase.name, "", phase.cycles, 0);
      continue;
    }
    inference = phase.cycles;
    for (const LayerRecord& layer : record.layers) {
      row(layer.name, layer.unit.value_or(""), layer.cycles, layer.macs.value_or(0));
    }
  }
  row("total", "", record.outcome.hart.counters.cycles, 0);

  const sim::PlatformConfig& platform = record.settings.platform;
  const std::size_t inputs = std::max<std::size_t>(record.predictions.size(), 1);
  return text + fmt::format(
                    "\nInference alone: {} cycles, {:.3f} ms{}.\n"
                    "Core {}{} at {} MHz; accelerator array {} x {} x {}{}.\n",
                    inference / inputs, record.seconds(inference / inputs) * 1e3,
                    inputs > 1 ? fmt::format(" (the mean of {} inputs)", inputs) : "",
                    record.settings.profile, platform.rtl.core ? " (RTL)" : "",
                    static_cast<double>(platform.clock_hz) / 1e6, platform.accelerator.workers,
                    platform.accelerator.convolvers, platform.accelerator.multipliers,
                    platform.rtl.dla ? " (RTL)" : "");
}

std::string format_crosscheck(const CrosscheckRecord& check) {
  std::size_t width = 0;
  for (const Comparison& row : check.rows) width = std::max(width, row.name.size());
  std::string text =
      fmt::format("{:<{}}  {:>14}  {:>14}  {:>9}\n", "", width + 6, "model", "RTL", "error");
  for (const Comparison& row : check.rows) {
    text += fmt::format("{:<5} {:<{}}  {:>14}  {:>14}  {:>+8.3f}%\n", row.kind,
                        row.kind == "total" ? "" : row.name, width, row.model, row.rtl,
                        row.error_percent());
  }
  return text;
}

}  // namespace rvdla::tools
