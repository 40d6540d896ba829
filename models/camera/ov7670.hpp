#pragma once

// The OV7670's timing, in periods of its internal clock, XCLK * PLL / (CLKRC + 1):
//
//   a frame is 510 lines of 1,568 periods, and frames follow each other for ever;
//   VSYNC is high for lines 0 to 2;
//   for a whole view, HREF is high for the first 1,280 periods of lines 20 to 499, or of as many of
//   them as the frame has rows;
//   a byte lasts one PCLK period, which is low and then high. PCLK is the internal clock, divided.
//
// A reset starts a new frame, and SCCB is deaf for 1 ms. Any other write takes effect at once, at
// the same place in the frame.

#include <optional>
#include <vector>

#include "models/camera/sccb.hpp"
#include "models/camera/sensor_registers.hpp"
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

// One of the bytes that the sensor sends.
struct Place {
  std::uint64_t frame = 0;
  unsigned row = 0;
  unsigned index = 0;
};

// The sensor's pins are a function of time, so it needs no events.
class Ov7670 final : private SccbSlave::Registers {
 public:
  Ov7670(Hertz system_hz, Hertz xclk_hz);

  void show(Scenes scenes);
  // Unless the scenes are timed. The last picture stays.
  void next_picture();
  // From this cycle on, it drives no pin.
  void disconnect(Cycles at) { disconnected_ = at; }
  void set_sccb(bool sioc, bool siod, Cycles at);
  Pins pins(Cycles at);

  // For those who watch. These hold for times since the registers last changed.
  const Mode& mode() const { return mode_; }
  std::uint64_t frame_at(Cycles at) const;
  Cycles start_of(std::uint64_t frame) const;
  double cycles_in(double internal_clocks) const;
  // The byte that is on the pins, and the cycle at which it leaves them.
  std::optional<std::pair<Place, Cycles>> byte_at(Cycles at) const;
  const std::set<std::uint8_t>& unmodelled_writes() const { return registers_.unmodelled(); }
  // From one rise of SIOC to the next.
  Cycles shortest_sccb_period() const { return shortest_sccb_period_; }

 private:
  // Time is counted in halves of the internal clock's period, so that every edge is on a tick.
  struct Beam {
    std::uint64_t tick;
    unsigned line;
    std::uint64_t column;  // In ticks, like the next two.
    std::uint64_t href_from;
    std::uint64_t href_to;

    bool in_href() const { return column >= href_from && column < href_to; }
  };

  bool is_listening() const override { return now_ >= awake_ && now_ < disconnected_; }
  std::uint8_t read_register(std::uint8_t index) override { return registers_.read(index); }
  void write_register(std::uint8_t index, std::uint8_t value) override;
  void apply_registers();
  // Only the ratio of these two rates matters.
  Hertz cycle_rate() const { return system_hz_ * mode_.divider; }
  Hertz tick_rate() const { return 2 * xclk_hz_ * mode_.pll; }
  std::uint64_t tick_at(Cycles at) const;
  Cycles cycle_of(std::uint64_t tick) const;
  Beam beam_at(Cycles at) const;
  const std::uint8_t* bytes_of(std::uint64_t frame, unsigned row);

  Hertz system_hz_;
  Hertz xclk_hz_;
  SccbSlave sccb_;
  SensorRegisters registers_;
  Mode mode_;
  std::vector<int> rows_;  // By line: the row that it carries, or -1.
  Cycles now_ = 0;
  Cycles origin_ = 0;  // When the clock last changed.
  std::uint64_t origin_tick_ = 0;
  Cycles awake_ = 0;
  Cycles disconnected_ = kNever;
  bool sioc_ = true;
  std::optional<Cycles> sioc_rose_;
  Cycles shortest_sccb_period_ = kNever;

  Scenes scenes_;
  std::size_t shown_ = 0;
  std::uint64_t timed_frame_ = kNever;  // For which shown_ was worked out.
  std::vector<std::uint8_t> bytes_;     // Of a band of rows. Empty until one of them is read.
  unsigned first_row_ = 0;              // Of that band.
};

}  // namespace rvdla::camera
