#pragma once

// A run, for the terminal.

#include "tools/record/run_record.hpp"

namespace rvdla::tools {

// The table of an inference, with the layers in place of their phase, and the figures below it.
std::string format_summary(const RunRecord& record);
// Its line on the camera. Empty if no frame was captured.
std::string format_capture(const RunRecord& record);

std::string format_crosscheck(const CrosscheckRecord& check);

}  // namespace rvdla::tools
