#pragma once

#include <array>
#include <cstdint>
#include <set>

#include "models/camera/frame.hpp"

namespace rvdla::camera {

// What the registers say. Lengths of time are in periods of the internal clock.
struct Mode {
  std::uint32_t pll = 1;
  std::uint32_t divider = 1;
  unsigned pclk_log2 = 0;
  unsigned byte_log2 = 0;    // A PCLK that differs from it repeats or skips bytes.
  unsigned first_clock = 0;  // Of the window, after the earliest.
  unsigned first_line = 0;
  unsigned lines = 0;  // That the window spans. The frame's rows are spread evenly over them.
  bool gates_pclk = false;
  bool inverts_pclk = false;
  bool inverts_href = false;
  bool inverts_vsync = false;
  FrameFormat format;
};

class SensorRegisters {
 public:
  SensorRegisters() { reset(); }

  void reset();
  std::uint8_t read(std::uint8_t index) const { return values_[index]; }
  void write(std::uint8_t index, std::uint8_t value);
  Mode mode() const;

  // Those that were given a value whose effect is not modelled.
  const std::set<std::uint8_t>& unmodelled() const { return unmodelled_; }

 private:
  unsigned bits(std::uint8_t index, unsigned mask) const {
    return (values_[index] & mask) >> __builtin_ctz(mask);
  }
  bool has(std::uint8_t index, unsigned mask) const { return (values_[index] & mask) != 0; }
  void reset(std::uint8_t index);
  bool sends_grb422() const;
  void note_unmodelled(std::uint8_t index);
  void read_geometry(Mode& mode) const;
  void read_pixels(FrameFormat& format) const;

  std::array<std::uint8_t, 256> values_{};
  std::set<std::uint8_t> unmodelled_bits_;  // The registers that have ever had one set.
  std::set<std::uint8_t> unmodelled_;
};

}  // namespace rvdla::camera
