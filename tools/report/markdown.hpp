#pragma once

#include "tools/report/document.hpp"

namespace rvdla::tools {

// A short comparison for a pull request, with GitHub's tables. It also takes a single run.
std::string format_markdown(const std::vector<StoredRun>& runs);

}  // namespace rvdla::tools
