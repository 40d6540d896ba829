#pragma once

#include <string>
#include <vector>

#include "support/error.hpp"
#include "tools/report/document.hpp"

namespace rvdla::tools {

// The files that a command is to write about runs. Each may be empty.
struct ReportFiles {
  std::string json;
  std::string html;  // Or Markdown, if its name says so.
  std::string csv;
  std::string perfetto;

  bool any() const { return !(json + html + csv + perfetto).empty(); }
  bool wants_markdown() const;
  std::vector<std::string> and_also(std::vector<std::string> others) const;
  void write(const std::vector<StoredRun>& runs) const;
};

// Made before a command reads anything, so that it knows all of the run's inputs.
class Reporter {
 public:
  Reporter(const ReportFiles& files, const std::vector<std::string>& arguments);

  // Passes each warning on to `warn`, and keeps it for the reports.
  Warn recording(const Warn& warn);

  void write(const std::string& name, const RunRecord& record) const;

 private:
  const ReportFiles& files_;
  const std::vector<std::string>& arguments_;
  std::optional<ReadLog> inputs_;
  std::vector<std::string> warnings_;
};

}  // namespace rvdla::tools
