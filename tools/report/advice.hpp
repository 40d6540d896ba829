#pragma once

// What to change next. Both give nothing for a run that did not ask.

#include "tools/report/document.hpp"

namespace rvdla::tools {

void add_advice(const RunRecord& record, json::object& top);
std::string format_advice(const RunRecord& record);

}  // namespace rvdla::tools
