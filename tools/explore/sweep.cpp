#include "tools/explore/sweep.hpp"

#include <fmt/format.h>

#include "support/text.hpp"
#include "tools/explore/runner.hpp"
#include "tools/explore/search.hpp"

namespace rvdla::tools {
namespace {

// From here on, a sweep says its size before it starts.
constexpr std::size_t kLargeSweep = 1000;

class Sweeper {
 public:
  explicit Sweeper(const SweepOptions& options)
      : options_(options),
        plan_(read_sweep(options.path, read_text_file(options.path, "sweep file"))),
        searcher_(plan_),
        runner_(plan_, options) {}

  SweepOutcome run() {
    explore();
    std::sort(results_.begin(), results_.end(),
              [](const auto& a, const auto& b) { return a.point < b.point; });
    mark_front(plan_, results_);
    SweepOutcome outcome{format_sweep_summary(plan_, results_)};
    outcome.summary += fmt::format(
        "{} were simulated now, and the rest were already in the folder.\n", runner_.simulated());
    if (const std::string warning = describe_unfair_totals(plan_, results_); !warning.empty())
      fmt::print(stderr, "rvdla: warning: {}\n", warning);
    outcome.has_results = std::any_of(results_.begin(), results_.end(), [](const auto& each) {
      return !std::isnan(each.figures[0]);
    });
    if (!options_.crosscheck.empty()) crosscheck(outcome);
    runner_.write(results_);
    return outcome;
  }

 private:
  void explore() {
    if (searcher_.total() >= kLargeSweep)
      fmt::print(stderr, "rvdla: sweeping {} points\n", searcher_.total());
    const std::unique_ptr<Executor> executor = runner_.chosen_executor();
    Progress progress(searcher_.total(), "points");
    for (;;) {
      const std::vector<Point> round = searcher_.next_round(results_);
      if (round.empty()) return;
      const std::size_t first = results_.size();
      results_.resize(first + round.size());
      runner_.run_all(*executor, {"infer"}, round, progress,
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
    runner_.run_all(*runner_.local(0), {"crosscheck", "--rtl", options_.crosscheck}, points,
                    progress, [&](std::size_t i, const StoredResult& stored) {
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
  PointRunner runner_;
  std::vector<PointResult> results_;
};

}  // namespace

SweepOutcome run_sweep(const SweepOptions& options) { return Sweeper(options).run(); }

}  // namespace rvdla::tools
