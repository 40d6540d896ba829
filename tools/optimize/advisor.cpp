#include "tools/optimize/advisor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <deque>
#include <thread>

#include "support/access.hpp"
#include "support/bytes.hpp"
#include "tools/host/child.hpp"
#include "tools/optimize/changes.hpp"
#include "tools/record/ending.hpp"
#include "tools/report/document.hpp"
#include "tools/report/estimates.hpp"

namespace rvdla::tools {
namespace {

constexpr std::size_t kMostChanges = 5;
// A change that adds no more than this share to the accelerator's memories is always worth telling.
constexpr double kCheap = 0.01;

struct Measured {
  Cycles cycles;  // Those that are compared.
  Cycles whole_run;
  std::uint64_t results;
  std::uint32_t exit_code;
  std::int64_t bytes;
  std::int64_t multipliers;
  std::int64_t luts;
};

using Simulate = std::function<RunRecord(const Settings&, Cycles max_cycles)>;

Measured measure(const RunRecord& record, bool whole_run) {
  const sim::AcceleratorConfig& accelerator = record.settings.platform.accelerator;
  const Area area = estimate_area(accelerator);
  std::uint64_t multipliers = 0;
  for (const rvdla_dla_build& build : accelerator.builds)
    compiler::add_stage_cost(multipliers, dla::array_size(build), accelerator.reconfigured);
  const Cycles all = record.outcome.hart.counters.cycles;
  return {whole_run ? all : record.phase("inference") + record.phase("reconfiguration"),
          all,
          record.results.count,
          record.outcome.code,
          static_cast<std::int64_t>(area.memory_bytes),
          static_cast<std::int64_t>(multipliers),
          static_cast<std::int64_t>(area.luts)};
}

// In a copy of the process: a repeated run must leave no trace.
void isolate() {
  const int null = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null, stream);
  check_access = [](Access access, const std::string& path, std::string_view /*role*/) {
    if (access == Access::FirmwareWrite) throw InputError("it writes {}", path);
  };
}

class Advisor {
 public:
  Advisor(const SettingsWith& settings_with, Simulate simulate, bool whole_run)
      : settings_with_(settings_with), simulate_(std::move(simulate)), whole_run_(whole_run) {}

  std::optional<Advice> run(const Changes& changes, Cycles max_cycles, const Warn& warn) {
    try {
      baseline_ = result_of(*start({}, max_cycles));
    } catch (const RunError& error) {
      warn(fmt::format("--advise cannot repeat this run: {}", error.what()));
      return std::nullopt;
    }
    Advice advice{whole_run_ ? "cycles" : "inference_cycles", baseline_.cycles, 0, {}};
    Changes gains = worth_telling(simulate_all(changes));
    for (Advice::Change& change : gains) shrink(change);
    advice.changes = best_of(gains);
    advice.simulated = simulated_;
    return advice;
  }

 private:
  std::unique_ptr<Child> start(const std::vector<std::string>& overrides, Cycles max_cycles) const {
    return std::make_unique<Child>([&](MessageFile& results) {
      isolate();
      results.put(bytes_of(measure(simulate_(settings_with_(overrides), max_cycles), whole_run_)));
    });
  }

  std::unique_ptr<Child> start(const Advice::Change& change) const {
    return start({change.setting + '=' + change.to}, 2 * baseline_.whole_run);
  }

  static Measured result_of(Child& child) { return record_at<Measured>(child.wait().get(), 0); }

  // Those that ran, with their cycles and costs.
  Changes simulate_all(const Changes& changes) {
    Changes simulated;
    Progress progress(changes.size(), "changes simulated");
    std::deque<std::pair<Advice::Change, std::unique_ptr<Child>>> running;
    const auto finish_one = [&] {
      if (complete(running.front().first, *running.front().second))
        simulated.push_back(running.front().first);
      running.pop_front();
      progress.input_done();
      progress.update(std::nullopt);
    };
    for (const Advice::Change& change : changes) {
      if (running.size() >= std::max(std::thread::hardware_concurrency(), 1U)) finish_one();
      running.emplace_back(change, start(change));
    }
    while (!running.empty()) finish_one();
    return simulated;
  }

  // False if the platform refuses the change, or the run then does other work.
  bool complete(Advice::Change& change, Child& child) try {
    const Measured measured = result_of(child);
    ++simulated_;
    change.cycles = measured.cycles;
    change.added_bytes = measured.bytes - baseline_.bytes;
    change.added_multipliers = measured.multipliers - baseline_.multipliers;
    change.added_luts = measured.luts - baseline_.luts;
    return measured.results == baseline_.results && measured.exit_code == baseline_.exit_code;
  } catch (const RunError&) {
    return false;
  }

  double gain(const Advice::Change& change) const {
    return 1 - static_cast<double>(change.cycles) / static_cast<double>(baseline_.cycles);
  }

  bool is_cheap(const Advice::Change& change) const {
    return change.added_luts == 0 && change.added_bytes > 0 &&
           static_cast<double>(change.added_bytes) <= kCheap * static_cast<double>(baseline_.bytes);
  }

  // A larger step of a setting must gain half as much again as a smaller. It then replaces that,
  // unless that is cheap.
  Changes worth_telling(const Changes& simulated) const {
    Changes kept;
    for (const Advice::Change& change : simulated) {
      if (!(gain(change) >= kLeastGain)) continue;
      if (!kept.empty() && kept.back().setting == change.setting) {
        if (gain(change) < 1.5 * gain(kept.back())) continue;
        if (!is_cheap(kept.back())) kept.pop_back();
      }
      kept.push_back(change);
    }
    return kept;
  }

  // A memory's gain often comes at once, at a size that the estimate may not know of. This bisects
  // for that size, if one unit less does not already lose the gain.
  void shrink(Advice::Change& change) {
    constexpr int kMostSteps = 8;
    const AxisRow* row = find_axis(change.setting);
    if (row == nullptr || (row->kind != AxisKind::Memory && row->key != "ram.bytes")) return;
    const double wanted = std::max(kMostOfTheGain * gain(change), kLeastGain);
    const std::uint64_t from = std::stoull(change.from);
    std::uint64_t low = from;
    std::uint64_t high = std::stoull(change.to);
    for (int step = 0; step < kMostSteps && high - low >= 2 * row->unit; ++step) {
      std::uint64_t middle = low + (high - low) / row->unit / 2 * row->unit;
      if (step == 0) middle = high - row->unit;
      Advice::Change smaller = more_of(*row, from, middle);
      if (complete(smaller, *start(smaller)) && gain(smaller) >= wanted) {
        change = smaller;
        high = middle;
      } else {
        low = middle;
      }
    }
  }

  Changes best_of(Changes kept) const {
    std::stable_sort(kept.begin(), kept.end(),
                     [](const auto& a, const auto& b) { return a.cycles < b.cycles; });
    Changes best;
    for (const Advice::Change& change : kept) {
      if (best.size() < kMostChanges || is_cheap(change)) best.push_back(change);
    }
    return best;
  }

  const SettingsWith& settings_with_;
  Simulate simulate_;
  bool whole_run_;
  Measured baseline_{};
  std::size_t simulated_ = 0;
};

void append(Changes& changes, const Changes& more) {
  changes.insert(changes.end(), more.begin(), more.end());
}

Changes changes_for(const InferenceOptions& options, const Settings& stated) {
  Estimator estimator(options, stated, ignore_warning);
  Changes changes = system_changes(stated);
  append(changes, placement_changes(stated, estimator.placement()));
  if (estimator.can_estimate()) {
    append(changes, estimated_steps(estimator, stated, estimator.inputs()));
  } else if (estimator.settings().platform.accelerator.builds.size() > 1) {
    // A setting holds for every stage, so only one that the platform states has one value.
    for (const Advice::Change& change : doubled_parts(stated.stated_accelerator)) {
      if (change.from != "0") changes.push_back(change);
    }
  }
  return changes;
}

}  // namespace

std::optional<Advice> advise_on_inference(InferenceOptions options,
                                          const SettingsWith& settings_with, const Warn& warn) {
  options.debug = {};
  options.timeline = false;
  options.frames_folder.clear();
  options.network.dump_folder.clear();
  Changes changes;
  try {
    changes = changes_for(options, settings_with({}));
  } catch (const InputError& error) {
    warn(fmt::format("--advise cannot read the inputs again, as from a pipe: {}", error.what()));
    return std::nullopt;
  }
  const auto simulate = [&options](const Settings& settings, Cycles max_cycles) {
    InferenceOptions limited = options;
    limited.max_cycles = max_cycles;
    return Inference(limited, settings, ignore_warning).run({}, false).record;
  };
  return Advisor(settings_with, simulate, false).run(changes, options.max_cycles, warn);
}

std::optional<Advice> advise_on_program(const ElfFile& firmware, RunOptions options,
                                        const SettingsWith& settings_with, const Warn& warn) {
  options.uart = UartSource::None;
  options.debug = {};
  options.timeline = false;
  options.frames_folder.clear();
  const Settings settings = settings_with({});
  Changes changes = system_changes(settings);
  append(changes, doubled_parts(settings.platform.accelerator.builds.at(0)));
  const auto simulate = [&](const Settings& changed, Cycles max_cycles) {
    RunOptions limited = options;
    limited.max_cycles = max_cycles;
    RunRecord record = Simulation(changed, firmware, limited, ignore_warning).run();
    if (record.outcome.ending != sim::Ending::Exit)
      throw RunError(describe_ending(record.outcome, firmware));
    return record;
  };
  return Advisor(settings_with, simulate, true).run(changes, options.max_cycles, warn);
}

}  // namespace rvdla::tools
