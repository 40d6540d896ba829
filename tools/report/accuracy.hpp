#pragma once

// A run's predictions against its labels. Both give nothing for a run that has none.

#include "tools/report/document.hpp"

namespace rvdla::tools {

void add_accuracy(const RunRecord& record, json::object& top);
// For the terminal, with the confusion matrix if that is small.
std::string format_accuracy(const RunRecord& record);

}  // namespace rvdla::tools
