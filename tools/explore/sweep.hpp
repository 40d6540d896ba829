#pragma once

#include <string>

namespace rvdla::tools {

struct SweepOptions {
  std::string path;
  std::string folder;
  std::uint64_t jobs = 0;  // 0: one for each core.
  std::string scheduler;
  std::string crosscheck;  // As --rtl takes it, or empty.
  bool retry = false;
};

struct SweepOutcome {
  std::string summary;
  bool has_results = false;
  std::size_t failed_crosschecks = 0;
};

// Runs the points that the folder has no result for, and writes its results.csv and report.html.
SweepOutcome run_sweep(const SweepOptions& options);

}  // namespace rvdla::tools
