#include "models/camera/capture_monitor.hpp"

#include <algorithm>

#include "spec/frame_sizes.h"
#include "spec/ov7670.h"

namespace rvdla::camera {

void CaptureMonitor::announce(const rvdla_frame& frame) {
  frame_ = frame;
  bytes_ = rvdla_frame_bytes(&frame);
  sensor_frame_.reset();
  expected_.reset();
}

void CaptureMonitor::began(Cycles at) {
  if (bytes_ == 0 || sensor_frame_) return;
  const std::uint64_t frame = sensor_.frame_at(at);
  sensor_frame_ = frame;
  if (last_sensor_frame_ && frame > *last_sensor_frame_)
    statistics_.dropped_frames += frame - *last_sensor_frame_ - 1;
  last_sensor_frame_ = frame;
  unanswered_.push_back(sensor_.start_of(frame));
}

std::int64_t CaptureMonitor::position_of(const Place& place) const {
  const std::uint64_t frames = place.frame - sensor_frame_.value_or(place.frame);
  const std::uint64_t rows = frames * sensor_.mode().format.height + place.row;
  return static_cast<std::int64_t>(rows * 2 * frame_.width +
                                   std::min(place.index, 2 * frame_.width));
}

void CaptureMonitor::fault(std::uint64_t& counter, std::uint64_t bytes, std::int64_t position,
                           Cycles at) {
  counter += bytes;
  if (statistics_.first_fault) return;
  const std::int64_t line = std::int64_t{2} * frame_.width;
  statistics_.first_fault = {statistics_.frames, static_cast<unsigned>(position / line),
                             static_cast<unsigned>(position % line)};
  statistics_.first_fault_cycle = at;
}

void CaptureMonitor::stored(Address address) {
  const auto byte = sensor_.byte_at(last_read_);
  // Until the first byte is stored, firmware may use the memory for something else.
  if (!byte || (!expected_ && address != frame_.address)) return;
  const auto& [place, leaves_pins_at] = *byte;
  began(last_read_);
  const std::int64_t step = frame_.pixel_format == RVDLA_PIXEL_FORMAT_GREY ? 2 : 1;
  const std::int64_t position = position_of(place);
  // A grey frame may begin with either byte of the first pixel.
  const std::int64_t first_position = position < step ? position : 0;
  const std::int64_t expected = expected_.value_or(first_position);
  if (position > expected)
    fault(statistics_.missed_bytes, position - expected, expected, last_read_);
  if (position < expected) fault(statistics_.repeated_bytes, 1, position, last_read_);
  expected_ = position + step;

  // Between lines there is a pause, which would hide how late a read was.
  const std::int64_t missed = std::max<std::int64_t>(position - expected, 0);
  if (missed > place.index) return;
  const double byte_cycles = sensor_.cycles_in(1 << sensor_.mode().byte_log2);
  const auto cycles_left = static_cast<double>(leaves_pins_at - last_read_);
  const double slack = cycles_left - static_cast<double>(missed) * byte_cycles;
  statistics_.slack = std::min(statistics_.slack.value_or(slack), slack);
}

void CaptureMonitor::lost(Cycles at) {
  const auto byte = sensor_.byte_at(at);
  if (bytes_ != 0 && byte) fault(statistics_.missed_bytes, 1, position_of(byte->first), at);
}

std::optional<rvdla_frame> CaptureMonitor::done(Cycles at) {
  if (bytes_ == 0) return std::nullopt;
  const std::int64_t end = std::int64_t{2} * frame_.width * frame_.height;
  if (expected_ && *expected_ < end)
    fault(statistics_.missed_bytes, end - *expected_, *expected_, at);
  bytes_ = 0;
  ++statistics_.frames;
  statistics_.byte_cycles = sensor_.cycles_in(1 << sensor_.mode().byte_log2);
  statistics_.frame_cycles = sensor_.cycles_in(RVDLA_OV7670_LINE_CLOCKS * RVDLA_OV7670_FRAME_LINES);
  return frame_;
}

void CaptureMonitor::result(Cycles at) {
  if (unanswered_.empty()) return;
  statistics_.total_latency += at - unanswered_.front();
  unanswered_.pop_front();
  if (statistics_.results == 0) statistics_.first_result = at;
  ++statistics_.results;
  statistics_.last_result = at;
}

}  // namespace rvdla::camera
