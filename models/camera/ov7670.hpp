#pragma once

// The OV7670's timing, in periods of its internal clock, XCLK * PLL / (CLKRC + 1):
//
//   a frame is 510 lines of 1,568 periods, and frames follow each other for ever;
//   VSYNC is high for lines 0 to 2;
//   HREF is high for the first 1,280 periods of lines 20 to 499, or of every nth if downsampled;
//   a byte lasts one PCLK period, which is low and then high. PCLK is the internal clock, divided.
//
// A reset starts a new frame. Any other write takes effect at once, at the same place in the frame.

#include <array>
#include <cstdint>
#include <set>
#include <vector>

#include "models/camera/frame.hpp"
#include "models/camera/sccb.hpp"
#include "spec/units.hpp"

namespace rvdla::camera {

struct Pins {
  std::uint8_t data = 0;
  bool pclk = false;
  bool href = false;
  bool vsync = false;
  bool siod_low = false;
  Cycles stable_until = 0;  // Unless the inputs or the picture change.
};

// The sensor's pins are a function of time, so it needs no events.
class Ov7670 final : private SccbSlave::Registers {
 public:
  Ov7670(Hertz system_hz, Hertz xclk_hz);

  // The picture must outlive its showing.
  void show(const Picture& picture);
  void set_sccb(bool sioc, bool siod, Cycles at);
  Pins pins(Cycles at);

  // Registers that were given a value whose effect is not modelled.
  const std::set<std::uint8_t>& unmodelled_writes() const { return unmodelled_writes_; }

 private:
  struct Mode {
    std::uint32_t pll = 1;
    std::uint32_t divider = 1;
    unsigned pclk_log2 = 0;
    unsigned horizontal_log2 = 0;
    unsigned vertical_log2 = 0;
    Encoding encoding = Encoding::Uyvy;

    bool operator==(const Mode& other) const;
  };

  std::uint8_t read_register(std::uint8_t index) override { return registers_[index]; }
  void write_register(std::uint8_t index, std::uint8_t value) override;
  void reset();
  Mode mode_of_registers() const;
  // Only the ratio of these two rates matters.
  Hertz cycle_rate() const { return system_hz_ * mode_.divider; }
  Hertz tick_rate() const { return 2 * xclk_hz_ * mode_.pll; }
  std::uint64_t tick_at(Cycles at) const;
  std::uint8_t frame_byte(unsigned row, unsigned index);

  Hertz system_hz_;
  Hertz xclk_hz_;
  SccbSlave sccb_;
  std::array<std::uint8_t, 256> registers_{};
  std::set<std::uint8_t> unmodelled_writes_;
  Mode mode_;
  Cycles now_ = 0;
  Cycles origin_ = 0;  // When this mode began.
  std::uint64_t origin_tick_ = 0;
  const Picture* picture_ = nullptr;
  std::vector<std::uint8_t> frame_;  // Empty until a byte of it is read.
};

}  // namespace rvdla::camera
