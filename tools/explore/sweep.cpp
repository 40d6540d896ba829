#include "tools/explore/sweep.hpp"

#include <fmt/format.h>
#include <sched.h>

#include "support/files.hpp"
#include "support/output.hpp"
#include "support/text.hpp"
#include "tools/explore/search.hpp"
#include "tools/explore/simulator_files.hpp"
#include "tools/explore/sweep_page.hpp"
#include "tools/host/progress.hpp"
#include "tools/report/exports.hpp"

namespace rvdla::tools {
namespace {

// From here on, a sweep says its size before it starts.
constexpr std::size_t kLargeSweep = 1000;

std::size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return CPU_COUNT(&cores);
}

// Any change to the program or its firmware makes another version.
std::string simulator_version() {
  std::string hashes;
  for (const std::string& file : simulator_files()) hashes += sha256(read_file(file, "simulator"));
  return sha256(hashes);
}

class Sweeper {
 public:
  explicit Sweeper(const SweepOptions& options)
      : options_(options),
        plan_(read_sweep(options.path, read_text_file(options.path, "sweep file"))),
        searcher_(plan_),
        store_(options.folder) {}

  SweepOutcome run() {
    explore();
    std::sort(results_.begin(), results_.end(),
              [](const auto& a, const auto& b) { return a.point < b.point; });
    mark_front(plan_, results_);
    SweepOutcome outcome{format_sweep_summary(plan_, results_)};
    outcome.summary += fmt::format(
        "{} were simulated now, and the rest were already in the folder.\n", simulated_);
    if (const std::string warning = describe_unfair_totals(plan_, results_); !warning.empty())
      fmt::print(stderr, "rvdla: warning: {}\n", warning);
    outcome.has_results = std::any_of(results_.begin(), results_.end(), [](const auto& each) {
      return !std::isnan(each.figures[0]);
    });
    if (!options_.crosscheck.empty()) crosscheck(outcome);
    std::string csv = csv_line(column_names(plan_));
    for (const PointResult& result : results_) csv += csv_line(row_of(plan_, result));
    write_file(options_.folder + "/results.csv", csv);
    write_file(options_.folder + "/report.html", format_sweep_page(plan_, results_, version_));
    return outcome;
  }

 private:
  using Use = std::function<void(std::size_t, const StoredResult&)>;

  std::unique_ptr<Executor> local(unsigned timeout_seconds) const {
    return local_executor(options_.folder + "/.running",
                          options_.jobs != 0 ? options_.jobs : usable_cores(), timeout_seconds);
  }

  std::unique_ptr<Executor> chosen_executor() const {
    if (options_.scheduler.empty()) return local(plan_.timeout_seconds);
    return dask_executor(options_.scheduler, plan_.files, plan_.timeout_seconds);
  }

  // Gives `use` the result of the command for each point, from the store if it is there.
  void run_all(Executor& executor, const std::vector<std::string>& command,
               const std::vector<Point>& points, Progress& progress, const Use& use) {
    const auto key_of = [&](std::size_t i) {
      return sha256(fmt::format("{} {} {}", version_, fmt::join(command, " "),
                                plan_.space.identity(points[i])));
    };
    const auto words_of = [&](std::size_t i) {
      std::vector<std::string> words = plan_.space.arguments(points[i]);
      words.insert(words.begin(), command.begin(), command.end());
      return words;
    };
    std::size_t next = 0;
    std::size_t running = 0;
    // Points are looked up only as there is room to run them, so the first starts at once.
    const auto start_more = [&] {
      for (; next < points.size() && running < executor.capacity(); ++next) {
        const std::optional<StoredResult> stored = store_.find(key_of(next));
        if (stored && (stored->status == "ok" || !options_.retry)) {
          use(next, *stored);
          progress.input_skipped();
        } else {
          executor.start(next, words_of(next));
          ++running;
        }
        progress.update(std::nullopt);
      }
    };
    start_more();
    while (running != 0) {
      const Attempt attempt = executor.wait();
      --running;
      ++simulated_;
      const StoredResult stored = to_stored(attempt, plan_.timeout_seconds);
      const std::vector<std::string> words = words_of(attempt.id);
      store_.put(key_of(attempt.id), format_command(json::array(words.begin(), words.end())),
                 stored);
      use(attempt.id, stored);
      progress.input_done();
      progress.update(std::nullopt);
      start_more();
    }
  }

  void explore() {
    if (searcher_.total() >= kLargeSweep)
      fmt::print(stderr, "rvdla: sweeping {} points\n", searcher_.total());
    const std::unique_ptr<Executor> executor = chosen_executor();
    Progress progress(searcher_.total(), "points");
    for (;;) {
      const std::vector<Point> round = searcher_.next_round(results_);
      if (round.empty()) return;
      const std::size_t first = results_.size();
      results_.resize(first + round.size());
      run_all(*executor, {"infer"}, round, progress,
              [&](std::size_t i, const StoredResult& stored) {
                results_[first + i] = to_result(plan_, round[i], stored);
              });
    }
  }

  void crosscheck(SweepOutcome& outcome) {
    std::vector<PointResult*> front;
    std::vector<Point> points;
    for (PointResult& result : results_) {
      if (!result.on_front) continue;
      front.push_back(&result);
      points.push_back(result.point);
    }
    fmt::print(
        stderr,
        "rvdla: cross-checking {} points; each new shape of the RTL takes a while to build\n",
        front.size());
    Progress progress(points.size(), "cross-checks");
    run_all(*local(0), {"crosscheck", "--rtl", options_.crosscheck}, points, progress,
            [&](std::size_t i, const StoredResult& stored) {
              front[i]->rtl_cycles = to_result(plan_, points[i], stored).figures[0];
              if (stored.status == "ok") {
                front[i]->crosscheck = "agrees";
              } else {
                front[i]->crosscheck = stored.status + ": " + stored.message;
                ++outcome.failed_crosschecks;
              }
            });
    outcome.summary += fmt::format("{} of the front's {} points agree with the RTL.\n",
                                   front.size() - outcome.failed_crosschecks, front.size());
  }

  const SweepOptions& options_;
  SweepPlan plan_;
  Searcher searcher_;
  ResultStore store_;
  std::string version_ = simulator_version();
  std::vector<PointResult> results_;
  std::size_t simulated_ = 0;
};

}  // namespace

SweepOutcome run_sweep(const SweepOptions& options) { return Sweeper(options).run(); }

}  // namespace rvdla::tools
