#pragma once

#include "tools/report/document.hpp"

namespace rvdla::tools {

// One page that needs no other file. Several runs are first compared.
std::string format_run_page(const std::vector<StoredRun>& runs);

}  // namespace rvdla::tools
