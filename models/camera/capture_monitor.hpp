#pragma once

#include <deque>

#include "models/camera/ov7670.hpp"

namespace rvdla::camera {

struct CaptureStatistics {
  std::uint64_t frames = 0;
  std::uint64_t dropped_frames = 0;  // Sent between the first and the last that were captured.
  std::uint64_t missed_bytes = 0;
  std::uint64_t repeated_bytes = 0;
  std::optional<Place> first_fault;  // Its frame counts captures, from 0.
  Cycles first_fault_cycle = 0;
  // The least by which a polled read was ahead of its byte's end. Negative if one came too late.
  std::optional<double> slack;
  double byte_cycles = 0;
  double frame_cycles = 0;
  std::uint64_t results = 0;
  Cycles total_latency = 0;  // From the start of each frame to the result for it.
  Cycles first_result = 0;
  Cycles last_result = 0;
};

// Follows firmware as it captures the frames that it announces. A store into the frame is taken to
// be of the byte that was on the pins at the last read of the port.
class CaptureMonitor {
 public:
  explicit CaptureMonitor(const Ov7670& sensor) : sensor_(sensor) {}

  void announce(const rvdla_frame& frame);
  void port_read(Cycles at) { last_read_ = at; }
  bool is_watching(Address address) const { return address - frame_.address < bytes_; }
  void stored(Address address);
  // From the capture peripheral.
  void began(Cycles at);
  void lost(Cycles at);
  // Returns the frame, if one was announced.
  std::optional<rvdla_frame> done(Cycles at);
  void result(Cycles at);

  // When the sensor began the frame that was captured last.
  std::optional<Cycles> frame_start() const {
    return sensor_frame_ ? std::optional(sensor_.start_of(*sensor_frame_)) : std::nullopt;
  }
  const CaptureStatistics& statistics() const { return statistics_; }

 private:
  // Counts the sensor's bytes, but not those of a line that the frame is too narrow for.
  std::int64_t position_of(const Place& place) const;
  void fault(std::uint64_t& counter, std::uint64_t bytes, std::int64_t position, Cycles at);

  const Ov7670& sensor_;
  CaptureStatistics statistics_;
  rvdla_frame frame_{};
  std::uint32_t bytes_ = 0;  // 0 unless a frame is being captured.
  std::optional<std::uint64_t> sensor_frame_;
  std::optional<std::uint64_t> last_sensor_frame_;
  std::optional<std::int64_t> expected_;  // The position of the next byte to be stored.
  Cycles last_read_ = 0;
  std::deque<Cycles> unanswered_;  // When the frames began that have no result yet.
};

}  // namespace rvdla::camera
