#include "tools/record/capture.hpp"

#include <fmt/format.h>

namespace rvdla::tools {

std::string describe_slack(const camera::CaptureStatistics& capture) {
  std::string text = fmt::format("a byte lasts {:.1f} cycles", capture.byte_cycles);
  if (capture.slack) text += fmt::format(", and the least slack was {:.0f}", *capture.slack);
  return text;
}

std::optional<double> mean_latency(const camera::CaptureStatistics& capture) {
  if (capture.results == 0) return std::nullopt;
  return static_cast<double>(capture.total_latency) / static_cast<double>(capture.results);
}

std::string describe_faults(const camera::CaptureStatistics& capture) {
  const camera::Place first = capture.first_fault.value();
  return fmt::format(
      "the capture missed {} bytes and read {} twice, first in frame {}, row {}, byte {}, at cycle "
      "{}; {}",
      capture.missed_bytes, capture.repeated_bytes, first.frame, first.row, first.index,
      capture.first_fault_cycle, describe_slack(capture));
}

}  // namespace rvdla::tools
