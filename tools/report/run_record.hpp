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

// Cycles of the model beside those of the RTL.
struct Comparison {
  std::string kind;  // "phase", "layer" or "total".
  std::string name;
  Cycles model = 0;
  Cycles rtl = 0;

  // In percent of the RTL's.
  double error_percent() const {
    return 100 * (static_cast<double>(model) - static_cast<double>(rtl)) /
           static_cast<double>(rtl != 0 ? rtl : 1);
  }
};

struct CrosscheckRecord {
  std::vector<Comparison> rows;
  std::optional<std::string> failure;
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
  std::optional<CrosscheckRecord> crosscheck;

  double seconds(Cycles cycles) const {
    return static_cast<double>(cycles) / static_cast<double>(settings.platform.clock_hz);
  }
};

// docs/formats.md describes the keys.
std::string format_json(const RunRecord& record);

// The table of an inference, with the layers in place of their phase.
std::string format_summary(const RunRecord& record);

std::string format_crosscheck(const CrosscheckRecord& check);

}  // namespace rvdla::tools
