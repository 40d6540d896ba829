#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "compiler/loadable/file.hpp"
#include "tlm/host.hpp"
#include "tools/debug/results.hpp"
#include "tools/host/activity_log.hpp"
#include "tools/host/layer_log.hpp"
#include "tools/host/timeline.hpp"
#include "tools/infer/memory_plan.hpp"
#include "tools/settings/settings.hpp"

namespace rvdla::tools {

// How far a layer's outputs lie from those of the network in floating point.
struct LayerError {
  double largest = 0;
  double error_energy = 0;  // Sums of squares.
  double signal_energy = 0;

  double relative_rms() const {
    return error_energy == 0
               ? 0
               : std::sqrt(error_energy / std::max(signal_energy, error_energy * 1e-12));
  }
};

struct LayerRecord {
  LayerTotals measured;
  // Known for the layers of a loadable, but not for those that other firmware marks.
  std::optional<compiler::LoadableLayer> compiled;
  std::optional<LayerError> error;
  std::optional<Cycles> exposed_moves;  // If there is a timeline, and the accelerator is the model.
};

inline Bytes moved_bytes(const rvdla_dla_counters& counters) {
  return counters.input_bytes + counters.weight_bytes + counters.channel_bytes +
         counters.output_bytes;
}

// When the firmware marked that it had the result for an input.
struct ResultMarks {
  std::uint64_t count = 0;
  Cycles first = 0;
  Cycles last = 0;
  bool in_batches = false;  // It had worked on a later input before it gave the first result.
};

// What a user of the system would time: getting an input, preparing it, the network, and giving the
// result. In cycles of the system.
struct EndToEnd {
  double latency = 0;
  std::optional<double> interval;  // Between results. It needs two.
};

// How fast inputs go through the network alone, in cycles of the system.
struct Throughput {
  struct Cause {
    std::string name;
    std::string explanation;
    double cycles;
  };

  Cycles latency = 0;              // Of the first input.
  std::optional<double> interval;  // Between outputs, in the steady state.
  // fpgaConvNet's interval, and what makes up the difference from ours or, if none, from the
  // latency.
  std::optional<double> estimate;
  std::vector<Cause> causes;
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
  std::uint64_t inputs = 0;
  std::optional<Throughput> throughput;
  std::vector<std::uint32_t> predictions;
  std::vector<std::string> class_names;
  std::optional<camera::CaptureStatistics> capture;
  std::optional<CrosscheckRecord> crosscheck;
  DebugResults debug;
  sim::Traffic traffic;
  std::vector<MemoryBlock> memory_plan;
  std::map<std::string, Track> timeline;
  std::string frame_png;  // The first that was captured.
  ResultMarks results;

  template <typename Count>
  double seconds(Count cycles) const {
    return static_cast<double>(cycles) / static_cast<double>(settings.platform.clock_hz);
  }
  // 0 if there is no such phase.
  Cycles phase(std::string_view name) const {
    const auto found = std::find_if(phases.begin(), phases.end(),
                                    [name](const Interval& each) { return each.name == name; });
    return found != phases.end() ? found->cycles : 0;
  }
};

// From the marks of an inference. Nothing if other firmware marked other layers.
std::optional<Throughput> measure_throughput(const RunRecord& record);

// Nothing unless the firmware marked a result.
std::optional<EndToEnd> measure_end_to_end(const RunRecord& record);

// For a run that captured frames. Nothing unless it gave a result for one, or for two.
std::optional<double> mean_latency(const camera::CaptureStatistics& capture);
std::optional<double> result_interval(const camera::CaptureStatistics& capture);
std::string describe_faults(const camera::CaptureStatistics& capture);
std::string format_capture(const RunRecord& record);

// The table of an inference, with the layers in place of their phase.
std::string format_summary(const RunRecord& record);

std::string format_crosscheck(const CrosscheckRecord& check);

}  // namespace rvdla::tools
