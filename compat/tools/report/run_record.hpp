#pragma once

#include "tools/host/activity_log.hpp"
#include "tools/host/layer_log.hpp"
#include "tools/host/timeline.hpp"
#include "tools/infer/memory_plan.hpp"
#include "tools/record/capture.hpp"
#include "tools/record/run_record.hpp"
#include "tools/report/summary.hpp"

namespace rvdla::tools {

// The mean gap between results. measure_end_to_end is right for results in batches too.
inline std::optional<double> result_interval(const camera::CaptureStatistics& capture) {
  if (capture.results < 2) return std::nullopt;
  return static_cast<double>(capture.last_result - capture.first_result) /
         static_cast<double>(capture.results - 1);
}

}  // namespace rvdla::tools
