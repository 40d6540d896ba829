#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tlm/host.hpp"
#include "tools/host/timeline.hpp"
#include "tools/settings/settings.hpp"

namespace rvdla::tools {

struct LayerRecord {
  std::string name;
  Cycles cycles = 0;
  // Known for the layers of a loadable, but not for those that other firmware marks.
  std::optional<std::string> unit;
  std::optional<std::uint64_t> macs;
};

// What a simulation found. Cycles and MACs are totals over all the inputs.
struct RunRecord {
  Settings settings;
  sim::Outcome outcome;
  double host_seconds = 0;
  std::vector<Interval> phases;
  std::vector<LayerRecord> layers;
  std::vector<std::uint32_t> predictions;
  std::vector<std::string> class_names;

  double seconds(Cycles cycles) const {
    return static_cast<double>(cycles) / static_cast<double>(settings.platform.clock_hz);
  }
};

// docs/formats.md describes the keys.
std::string format_json(const RunRecord& record);

// The table of an inference, with the layers in place of their phase.
std::string format_summary(const RunRecord& record);

}  // namespace rvdla::tools
