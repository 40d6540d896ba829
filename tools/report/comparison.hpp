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
std::string format_comparison(const std::vector<StoredRun>& runs);

// What has grown since the first run by more than this, and any run that did not succeed.
std::vector<std::string> find_regressions(const std::vector<StoredRun>& runs, double percent);

}  // namespace rvdla::tools
