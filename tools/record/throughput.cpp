#include "tools/record/throughput.hpp"

#include "tools/record/capture.hpp"
#include "tools/record/run_record.hpp"

namespace rvdla::tools {
namespace {

// A stage's layers, for one input.
struct StageCycles {
  double slowest_estimate = 0;
  double estimates = 0;
  double computing = 0;
  double busy = 0;
  double marked = 0;
  double interval = 0;  // Between the ends of its last layer.

  void add(const StageCycles& other) {
    estimates += other.estimates;
    computing += other.computing;
    busy += other.busy;
    marked += other.marked;
  }
};

double per_run(Cycles cycles, const Work& work) {
  return static_cast<double>(cycles) / static_cast<double>(work.runs);
}

}  // namespace

std::optional<Throughput> measure_throughput(const RunRecord& record) {
  const auto is_ours = [&record](const LayerRecord& layer) {
    return layer.compiled && layer.measured.all.runs == record.inputs;
  };
  if (record.layers.empty() || !std::all_of(record.layers.begin(), record.layers.end(), is_ours))
    return std::nullopt;
  const sim::AcceleratorConfig& accelerator = record.settings.platform.accelerator;
  const dla::Clocks clocks = record.settings.platform.clocks();
  // Between bitstreams, weights are loaded again for each batch, so every input counts.
  const bool in_batches = accelerator.builds.size() > accelerator.engines();
  const bool steady = record.inputs > 1;

  std::vector<StageCycles> stages(accelerator.builds.size());
  for (const LayerRecord& layer : record.layers) {
    const compiler::LoadableLayer& compiled = layer.compiled.value();
    const Work& work = steady && !in_batches ? layer.measured.steady : layer.measured.all;
    const double estimate = static_cast<double>(compiled.record.estimate) *
                            static_cast<double>(clocks.system) / static_cast<double>(clocks.engine);
    StageCycles& stage = stages[compiled.stage];
    stage.add({0, estimate, per_run(work.counters.compute_cycles, work),
               per_run(work.counters.busy_cycles, work), per_run(work.cycles, work)});
    stage.slowest_estimate = std::max(stage.slowest_estimate, estimate);
    stage.interval = per_run(layer.measured.last_end - layer.measured.steady_since, work);
  }

  double estimate = 0;
  StageCycles path;  // The layers that set the pace.
  for (const StageCycles& stage : stages) {
    if (in_batches) {
      estimate += stage.slowest_estimate;
    } else {
      estimate = std::max(estimate, stage.slowest_estimate);
    }
    path.add(stage);
  }
  const double reconfiguring =
      static_cast<double>(record.phase("reconfiguration")) / static_cast<double>(record.inputs);
  Throughput result;
  result.latency =
      record.layers.back().measured.first_end - record.layers.front().measured.first_start;
  if (steady && accelerator.engines() > 1) {
    const auto slowest = [&stages](double StageCycles::*by) {
      return *std::max_element(stages.begin(), stages.end(),
                               [by](const auto& a, const auto& b) { return a.*by < b.*by; });
    };
    result.interval = slowest(&StageCycles::interval).interval;
    path = slowest(&StageCycles::marked);
  } else if (steady) {
    result.interval = path.marked + reconfiguring;
  }
  if (estimate == 0) return result;

  result.estimate = estimate;
  const char* firmware = "the firmware: starting each layer, and any layer on the core";
  if (!record.settings.claims.empty())
    firmware = "the firmware: starting each layer, and any layer on the core or a plug-in";
  result.causes = {
      {"turns", "layers take turns, where the estimate runs them all at once",
       path.estimates - estimate},
      {"array", "the engine's own work: windows, pipeline fill and slices",
       path.computing - path.estimates},
      {"moves", "commands and moves that no computation hides", path.busy - path.computing},
      {"firmware", firmware, path.marked - path.busy},
      {"reconfiguration", "loading bitstreams", reconfiguring},
      {"waiting", "between layers: waiting for other engines, or for the firmware",
       result.interval.value_or(result.latency) - path.marked - reconfiguring}};
  return result;
}

std::optional<EndToEnd> measure_end_to_end(const RunRecord& record) {
  const ResultMarks& results = record.results;
  if (results.count == 0) return std::nullopt;
  const auto setup = static_cast<double>(
      std::min(record.phase("startup") + record.phase("sensor_setup"), results.first));
  const auto first = static_cast<double>(results.first);
  const auto last = static_cast<double>(results.last);
  const auto count = static_cast<double>(results.count);

  EndToEnd timing;
  timing.latency = first - setup;
  if (record.capture) timing.latency = mean_latency(*record.capture).value_or(timing.latency);
  if (results.count == 1) return timing;
  if (results.in_batches) {
    // The results of a batch come close together, so the gaps between them leave out its work.
    timing.interval = (last - setup) / count;
  } else {
    timing.interval = (last - first) / (count - 1);
  }
  return timing;
}

}  // namespace rvdla::tools
