#pragma once

#include "tools/explore/results.hpp"
#include "tools/explore/sweep.hpp"
#include "tools/host/progress.hpp"

namespace rvdla::tools {

// Runs the points of a plan, and keeps their results in the folder that the options name.
class PointRunner {
 public:
  using Use = std::function<void(std::size_t, const StoredResult&)>;

  // Both must outlive it.
  PointRunner(const SweepPlan& plan, const SweepOptions& options);

  // On this machine, or on the scheduler's workers.
  std::unique_ptr<Executor> chosen_executor() const;
  std::unique_ptr<Executor> local(unsigned timeout_seconds) const;

  // Gives `use` the result of the command for each point, from the store if it is there.
  void run_all(Executor& executor, const std::vector<std::string>& command,
               const std::vector<Point>& points, Progress& progress, const Use& use);
  // How many were not in the store.
  std::size_t simulated() const { return simulated_; }

  // Writes results.csv and report.html.
  void write(const std::vector<PointResult>& results) const;

 private:
  const SweepPlan& plan_;
  const SweepOptions& options_;
  ResultStore store_;
  std::string version_;
  std::size_t simulated_ = 0;
};

}  // namespace rvdla::tools
