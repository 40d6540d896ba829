#include "models/camera/ov7670.hpp"

#include <algorithm>
#include <tuple>

#include "spec/job.h"
#include "spec/ov7670.h"

namespace rvdla::camera {
namespace {

constexpr unsigned kVsyncLines = 3;
constexpr unsigned kFirstActiveLine = 20;
// Time is counted in halves of the internal clock's period, so that every edge is on a tick.
constexpr std::uint64_t kLineTicks = std::uint64_t{2} * RVDLA_OV7670_LINE_CLOCKS;
constexpr std::uint64_t kActiveTicks = std::uint64_t{4} * RVDLA_SENSOR_WIDTH;

struct Known {
  std::uint8_t index;
  std::uint8_t reset;
  std::uint8_t modelled;  // Bits that may differ from `reset` and still get the sensor's behaviour.
  bool read_only = false;
};

constexpr std::array<Known, 14> kKnown{{
    {RVDLA_OV7670_PID, RVDLA_OV7670_PRODUCT, 0xff, true},
    {RVDLA_OV7670_VER, RVDLA_OV7670_REVISION, 0xff, true},
    {RVDLA_OV7670_MIDH, 0x7f, 0xff, true},
    {RVDLA_OV7670_MIDL, 0xa2, 0xff, true},
    {RVDLA_OV7670_COM3, 0x00, RVDLA_OV7670_COM3_DOWNSAMPLE},
    {RVDLA_OV7670_CLKRC, 0x80, 0xff},
    {RVDLA_OV7670_COM7, 0x00, RVDLA_OV7670_COM7_RGB},
    {RVDLA_OV7670_COM10, 0x00, RVDLA_OV7670_COM10_GATE_PCLK},
    {RVDLA_OV7670_TSLB, 0x0d, RVDLA_OV7670_TSLB_Y_SECOND},
    {RVDLA_OV7670_COM14, 0x00, 0x1f},
    {RVDLA_OV7670_COM15, 0xc0, RVDLA_OV7670_COM15_RGB565},
    {RVDLA_OV7670_DBLV, 0x0a, RVDLA_OV7670_DBLV_PLL},
    {RVDLA_OV7670_DOWNSAMPLE, 0x11,
     RVDLA_OV7670_DOWNSAMPLE_VERTICAL | RVDLA_OV7670_DOWNSAMPLE_HORIZONTAL},
    {RVDLA_OV7670_SCALER_CLOCK, 0x00,
     RVDLA_OV7670_SCALER_CLOCK_DIVIDER | RVDLA_OV7670_SCALER_CLOCK_RESERVED},
}};

}  // namespace

bool Ov7670::Mode::operator==(const Mode& other) const {
  const auto fields = [](const Mode& m) {
    return std::tie(m.pll, m.divider, m.pclk_log2, m.horizontal_log2, m.vertical_log2, m.encoding);
  };
  return fields(*this) == fields(other);
}

Ov7670::Ov7670(Hertz system_hz, Hertz xclk_hz)
    : system_hz_(system_hz), xclk_hz_(xclk_hz), sccb_(RVDLA_OV7670_ADDRESS, *this) {
  reset();
  mode_ = mode_of_registers();
}

void Ov7670::reset() {
  registers_.fill(0);
  for (const Known& known : kKnown) registers_[known.index] = known.reset;
}

void Ov7670::show(const Picture& picture) {
  picture_ = &picture;
  frame_.clear();
}

void Ov7670::set_sccb(bool sioc, bool siod, Cycles at) {
  now_ = at;
  sccb_.set_wires(sioc, siod);
}

void Ov7670::write_register(std::uint8_t index, std::uint8_t value) {
  const auto* known = std::find_if(kKnown.begin(), kKnown.end(),
                                   [index](const Known& entry) { return entry.index == index; });
  const bool resets = index == RVDLA_OV7670_COM7 && (value & RVDLA_OV7670_COM7_RESET) != 0;
  if (resets) {
    reset();
  } else if (known == kKnown.end() || !known->read_only) {
    registers_[index] = value;
    if (known == kKnown.end() || ((value ^ known->reset) & ~known->modelled) != 0) {
      unmodelled_writes_.insert(index);
    }
  }
  if (const Mode mode = mode_of_registers(); resets || !(mode == mode_)) {
    origin_tick_ = resets ? 0 : tick_at(now_);
    origin_ = now_;
    mode_ = mode;
    frame_.clear();
  }
}

Ov7670::Mode Ov7670::mode_of_registers() const {
  const auto bits = [this](std::uint8_t index, unsigned mask) {
    return (registers_[index] & mask) >> __builtin_ctz(mask);
  };
  constexpr std::array<std::uint32_t, 4> kPllFactors{1, 4, 6, 8};
  constexpr unsigned kMaxPclkLog2 = 4;
  Mode mode;
  mode.pll = kPllFactors[bits(RVDLA_OV7670_DBLV, RVDLA_OV7670_DBLV_PLL)];
  if (bits(RVDLA_OV7670_CLKRC, RVDLA_OV7670_CLKRC_UNDIVIDED) == 0) {
    mode.divider = bits(RVDLA_OV7670_CLKRC, RVDLA_OV7670_CLKRC_DIVIDER) + 1;
  }
  if (bits(RVDLA_OV7670_COM14, RVDLA_OV7670_COM14_SCALE_PCLK) != 0) {
    mode.pclk_log2 = std::min(kMaxPclkLog2, bits(RVDLA_OV7670_COM14, RVDLA_OV7670_COM14_DIVIDER));
  }
  if (bits(RVDLA_OV7670_COM3, RVDLA_OV7670_COM3_DOWNSAMPLE) != 0) {
    mode.horizontal_log2 = bits(RVDLA_OV7670_DOWNSAMPLE, RVDLA_OV7670_DOWNSAMPLE_HORIZONTAL);
    mode.vertical_log2 = bits(RVDLA_OV7670_DOWNSAMPLE, RVDLA_OV7670_DOWNSAMPLE_VERTICAL);
  }
  if (bits(RVDLA_OV7670_COM7, RVDLA_OV7670_COM7_RGB) != 0) {
    mode.encoding = Encoding::Rgb565;
  } else if (bits(RVDLA_OV7670_TSLB, RVDLA_OV7670_TSLB_Y_SECOND) == 0) {
    mode.encoding = Encoding::Yuyv;
  }
  return mode;
}

std::uint8_t Ov7670::frame_byte(unsigned row, unsigned index) {
  if (picture_ == nullptr) return 0;
  const std::size_t width = RVDLA_SENSOR_WIDTH >> mode_.horizontal_log2;
  if (frame_.empty()) {
    frame_ =
        encode_frame(*picture_, width, RVDLA_SENSOR_HEIGHT >> mode_.vertical_log2, mode_.encoding);
  }
  return frame_[2 * width * row + index];
}

std::uint64_t Ov7670::tick_at(Cycles at) const {
  return origin_tick_ + convert_ticks(at - origin_, cycle_rate(), tick_rate());
}

Pins Ov7670::pins(Cycles at) {
  const std::uint64_t tick = tick_at(at);
  const auto line = static_cast<unsigned>(tick / kLineTicks % RVDLA_OV7670_FRAME_LINES);
  const std::uint64_t column = tick % kLineTicks;
  const unsigned row = line - kFirstActiveLine;

  Pins pins;
  pins.siod_low = sccb_.pulls_data_low();
  pins.vsync = line < kVsyncLines;
  pins.href =
      row < RVDLA_SENSOR_HEIGHT && row % (1U << mode_.vertical_log2) == 0 && column < kActiveTicks;
  std::uint64_t next_column = kLineTicks;
  if (pins.href || (registers_[RVDLA_OV7670_COM10] & RVDLA_OV7670_COM10_GATE_PCLK) == 0) {
    pins.pclk = (column >> mode_.pclk_log2 & 1) != 0;
    next_column = ((column >> mode_.pclk_log2) + 1) << mode_.pclk_log2;
  }
  if (pins.href) {
    // A PCLK that is not divided like the width repeats or skips bytes.
    pins.data = frame_byte(row >> mode_.vertical_log2, column >> (mode_.horizontal_log2 + 1));
    const unsigned byte_log2 = mode_.horizontal_log2 + 1;
    next_column = std::min(next_column, ((column >> byte_log2) + 1) << byte_log2);
  }
  pins.stable_until = origin_ + first_tick_at(tick - column + next_column - origin_tick_,
                                              tick_rate(), cycle_rate());
  return pins;
}

}  // namespace rvdla::camera
