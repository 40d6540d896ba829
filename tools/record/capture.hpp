#pragma once

#include <optional>
#include <string>

#include "models/camera/capture_monitor.hpp"

namespace rvdla::tools {

// From the start of a frame to its result, in cycles. Nothing unless there was a result.
std::optional<double> mean_latency(const camera::CaptureStatistics& capture);

std::string describe_slack(const camera::CaptureStatistics& capture);
// For a capture that missed or repeated a byte.
std::string describe_faults(const camera::CaptureStatistics& capture);

}  // namespace rvdla::tools
