#pragma once

#include "tools/report/document.hpp"

namespace rvdla::tools {

// A phase, a layer, the total, or an end-to-end figure, which has no kind. With its cycles in each
// run that has it.
struct ComparedRow {
  std::string kind;
  std::string name;
  std::vector<std::optional<double>> cycles;

  // In percent of the first run's.
  std::optional<double> change(std::size_t run) const;
};

std::vector<ComparedRow> compare_runs(const std::vector<StoredRun>& runs);
// A caution if the runs gave different numbers of results, and otherwise empty.
std::string describe_unequal_work(const std::vector<StoredRun>& runs);

// What one run has in a line of a comparison.
struct ComparedCell {
  std::string text;  // With its unit. Empty if the run has no such figure.
  double value = NAN;
  std::optional<double> change{};  // In percent of the first run's, unless they are the same.
  bool is_better = false;

  // Such as "1.5 ms (+2.00%)".
  std::string both() const;
};

struct ComparedLine {
  std::string name;
  std::vector<ComparedCell> cells;  // For each run.
};

// Time, rate, energy, memory, area and accuracy: those that any of the runs has.
std::vector<ComparedLine> compare_figures(const std::vector<StoredRun>& runs);
// In seconds for each input, which neither the clock nor the number of inputs distorts.
std::vector<ComparedLine> compare_layer_times(const std::vector<StoredRun>& runs);

// For the terminal: the cycles, what differs, the figures, and then any cautions.
std::string format_comparison(const std::vector<StoredRun>& runs);

// What has grown since the first run by more than this, and any run that did not succeed.
std::vector<std::string> find_regressions(const std::vector<StoredRun>& runs, double percent);

}  // namespace rvdla::tools
