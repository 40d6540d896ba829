#include "tools/host/frame_log.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "spec/frame_sizes.h"
#include "support/output.hpp"
#include "tools/formats/picture_file.hpp"
#include "tools/record/capture.hpp"

namespace rvdla::tools {

FrameLog::FrameLog(const sim::Platform& platform, std::string folder, bool keep_first)
    : platform_(platform), folder_(std::move(folder)), keep_first_(keep_first) {
  if (folder_.empty()) return;
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error) throw InputError("{}: cannot write frames there: {}", folder_, error.message());
}

void FrameLog::add(const rvdla_frame& frame) {
  const std::uint64_t index = platform_.capture_statistics().frames - 1;
  if (folder_.empty() && !(keep_first_ && index == 0)) return;
  const std::string_view bytes = platform_.read(frame.address, rvdla_frame_bytes(&frame)).value();
  const std::string png =
      format_png(camera::decode_frame(frame, reinterpret_cast<const std::uint8_t*>(bytes.data())));
  if (index == 0) first_png_ = png;
  if (!folder_.empty()) write_file(fmt::format("{}/frame{:04}.png", folder_, index), png);
}

void FrameLog::finish(RunRecord& record, const Warn& warn) const {
  const camera::Ov7670& sensor = platform_.sensor();
  if (!sensor.unmodelled_writes().empty()) {
    warn(fmt::format(
        "these camera registers were given values whose effect is not modelled: {:#04x}",
        fmt::join(sensor.unmodelled_writes(), ", ")));
  }
  constexpr Hertz kMaxSccbHz = 400000;
  if (sensor.shortest_sccb_period() < record.settings.platform.clock_hz / kMaxSccbHz) {
    warn(fmt::format("SIOC ran at up to {} kHz; a real OV7670 takes at most 400",
                     record.settings.platform.clock_hz / sensor.shortest_sccb_period() / 1000));
  }
  const camera::CaptureStatistics& capture = platform_.capture_statistics();
  if (capture.frames != 0) record.capture = capture;
  record.frame_png = first_png_;
  if (capture.first_fault) warn(describe_faults(capture));
  if (capture.frames == 0 && !folder_.empty())
    warn("no frame was saved, because the firmware marked none; see rvdla_mark_frame");
}

}  // namespace rvdla::tools
