#include <fmt/format.h>

#include "tools/report/run_record.hpp"

namespace rvdla::tools {
namespace {

std::string describe_slack(const camera::CaptureStatistics& capture) {
  const std::string period = fmt::format("a byte lasts {:.1f} cycles", capture.byte_cycles);
  return capture.slack ? fmt::format("{}, and the least slack was {:.0f}", period, *capture.slack)
                       : period;
}

}  // namespace

std::optional<double> mean_latency(const camera::CaptureStatistics& capture) {
  if (capture.results == 0) return std::nullopt;
  return static_cast<double>(capture.total_latency) / static_cast<double>(capture.results);
}

std::optional<double> result_interval(const camera::CaptureStatistics& capture) {
  if (capture.results < 2) return std::nullopt;
  return static_cast<double>(capture.last_result - capture.first_result) /
         static_cast<double>(capture.results - 1);
}

std::string describe_faults(const camera::CaptureStatistics& capture) {
  const camera::Place first = capture.first_fault.value();
  return fmt::format(
      "the capture missed {} bytes and read {} twice, first in frame {}, row {}, byte {}, at cycle "
      "{}; {}",
      capture.missed_bytes, capture.repeated_bytes, first.frame, first.row, first.index,
      capture.first_fault_cycle, describe_slack(capture));
}

std::string format_capture(const RunRecord& record) {
  if (!record.capture) return {};
  const camera::CaptureStatistics& capture = *record.capture;
  return fmt::format("Camera: {:.2f} frames a second, of which {} captured and {} dropped; {}.\n",
                     1 / record.seconds(capture.frame_cycles), capture.frames,
                     capture.dropped_frames, describe_slack(capture));
}

}  // namespace rvdla::tools
