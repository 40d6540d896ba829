#pragma once

// Runs, for other tools.

#include "tools/report/document.hpp"

namespace rvdla::tools {

// Text that a spreadsheet would take for a formula gets an apostrophe before it.
std::string csv_line(const json::array& cells);

// A row for each phase and layer of each run, and one for its total.
std::string format_csv(const std::vector<StoredRun>& runs);

// The timelines in the Trace Event format, which Perfetto opens.
std::string format_perfetto(const std::vector<StoredRun>& runs);

}  // namespace rvdla::tools
