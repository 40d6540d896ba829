#include "models/camera/sensor_registers.hpp"

#include <algorithm>
#include <tuple>

#include "spec/ov7670.h"

namespace rvdla::camera {
namespace {

constexpr unsigned kColumns = RVDLA_OV7670_LINE_CLOCKS / 2;
constexpr unsigned kMaxLines = 490;
// Where the Linux driver finds the view. Other drivers differ by a few pixels.
constexpr unsigned kFirstColumn = 158;
constexpr unsigned kFirstLine = 10;
constexpr unsigned kPresets =
    RVDLA_OV7670_COM7_CIF | RVDLA_OV7670_COM7_QVGA | RVDLA_OV7670_COM7_QCIF;
constexpr unsigned kCifs = RVDLA_OV7670_COM7_CIF | RVDLA_OV7670_COM7_QCIF;

struct Known {
  std::uint8_t index;
  std::uint8_t reset;
  std::uint8_t modelled;  // Bits that may differ from `reset` and still get the sensor's behaviour.
  bool read_only = false;
};

constexpr std::array<Known, 26> kKnown{{
    {RVDLA_OV7670_PID, RVDLA_OV7670_PRODUCT, 0xff, true},
    {RVDLA_OV7670_VER, RVDLA_OV7670_REVISION, 0xff, true},
    {RVDLA_OV7670_MIDH, 0x7f, 0xff, true},
    {RVDLA_OV7670_MIDL, 0xa2, 0xff, true},
    {RVDLA_OV7670_VREF, 0x00, 0x0f},
    {RVDLA_OV7670_COM3, 0x00, 0x0c},
    {RVDLA_OV7670_CLKRC, 0x80, 0xff},
    {RVDLA_OV7670_COM7, 0x00, 0x3e},
    {RVDLA_OV7670_COM10, 0x00, 0x3a},
    {RVDLA_OV7670_HSTART, 0x11, 0xff},
    {RVDLA_OV7670_HSTOP, 0x61, 0xff},
    {RVDLA_OV7670_VSTART, 0x03, 0xff},
    {RVDLA_OV7670_VSTOP, 0x7b, 0xff},
    {RVDLA_OV7670_MVFP, 0x01, 0x30},
    {RVDLA_OV7670_HREF, 0x80, 0x3f},
    {RVDLA_OV7670_TSLB, 0x0d, 0x09},
    {RVDLA_OV7670_COM13, 0x88, 0x01},
    {RVDLA_OV7670_COM14, 0x00, 0x1f},
    {RVDLA_OV7670_COM15, 0xc0, 0xf0},
    {RVDLA_OV7670_COM17, 0x00, 0x08},
    {RVDLA_OV7670_DBLV, 0x0a, 0xc0},
    {RVDLA_OV7670_XSC, 0x3a, 0xff},
    {RVDLA_OV7670_YSC, 0x35, 0xff},
    {RVDLA_OV7670_DOWNSAMPLE, 0x11, 0x33},
    {RVDLA_OV7670_SCALER_CLOCK, 0x00, 0xf7},
    {RVDLA_OV7670_RGB444, 0x00, 0x03},
}};

const Known* find(std::uint8_t index) {
  const auto* known = std::find_if(kKnown.begin(), kKnown.end(),
                                   [index](const Known& entry) { return entry.index == index; });
  return known != kKnown.end() ? known : nullptr;
}

// A window that is as large as the view shows all of it, wherever it starts.
unsigned offset_in_view(unsigned start, unsigned origin, unsigned size, unsigned view) {
  return std::min(start - std::min(start, origin), view - std::min(size, view));
}

}  // namespace

void SensorRegisters::reset(std::uint8_t index) { values_[index] = find(index)->reset; }

void SensorRegisters::reset() {
  values_.fill(0);
  for (const Known& known : kKnown) reset(known.index);
}

void SensorRegisters::write(std::uint8_t index, std::uint8_t value) {
  const Known* known = find(index);
  if (known != nullptr && known->read_only) return;
  if (known == nullptr || ((value ^ known->reset) & ~known->modelled) != 0)
    unmodelled_.insert(index);
  const bool new_size = index == RVDLA_OV7670_COM7 && ((value ^ values_[index]) & kPresets) != 0;
  values_[index] = value;
  if (!new_size || !has(RVDLA_OV7670_TSLB, RVDLA_OV7670_TSLB_AUTO_WINDOW)) return;
  for (const std::uint8_t each : {RVDLA_OV7670_HSTART, RVDLA_OV7670_HSTOP, RVDLA_OV7670_HREF,
                                  RVDLA_OV7670_VSTART, RVDLA_OV7670_VSTOP, RVDLA_OV7670_VREF})
    reset(each);
  // The CIF presets take 704 columns.
  if ((value & kCifs) != 0)
    values_[RVDLA_OV7670_HSTOP] = (8 * values_[RVDLA_OV7670_HSTART] + 704 - kColumns) / 8;
}

void SensorRegisters::read_geometry(Mode& mode) const {
  const auto column = [this](std::uint8_t index, unsigned low) {
    return (8 * values_[index] + bits(RVDLA_OV7670_HREF, low)) % kColumns;
  };
  const auto line = [this](std::uint8_t index, unsigned low) {
    return 4 * values_[index] + bits(RVDLA_OV7670_VREF, low);
  };
  const unsigned left = column(RVDLA_OV7670_HSTART, RVDLA_OV7670_HREF_START);
  const unsigned top = line(RVDLA_OV7670_VSTART, RVDLA_OV7670_VREF_START);
  const unsigned columns =
      (column(RVDLA_OV7670_HSTOP, RVDLA_OV7670_HREF_STOP) + kColumns - left) % kColumns;
  mode.lines =
      std::min(std::max(line(RVDLA_OV7670_VSTOP, RVDLA_OV7670_VREF_STOP), top) - top, kMaxLines);
  mode.first_line = offset_in_view(top, kFirstLine, mode.lines, RVDLA_SENSOR_HEIGHT);
  mode.first_clock = 2 * offset_in_view(left, kFirstColumn, columns, RVDLA_SENSOR_WIDTH);
  FrameFormat& format = mode.format;
  format.window = {mode.first_clock / 2.0, 1.0 * mode.first_line,
                   std::min<double>(columns, RVDLA_SENSOR_WIDTH),
                   std::min<double>(mode.lines, RVDLA_SENSOR_HEIGHT)};

  if (has(RVDLA_OV7670_COM7, kPresets)) {
    mode.byte_log2 = mode.pclk_log2 = has(RVDLA_OV7670_COM7, RVDLA_OV7670_COM7_QCIF) ? 2 : 1;
    format.height = mode.lines * (has(RVDLA_OV7670_COM7, kCifs) ? 6 : 5) / 5 >> mode.byte_log2;
  } else if (has(RVDLA_OV7670_COM3, RVDLA_OV7670_COM3_DOWNSAMPLE)) {
    mode.byte_log2 = bits(RVDLA_OV7670_DOWNSAMPLE, RVDLA_OV7670_DOWNSAMPLE_HORIZONTAL);
    format.height = mode.lines >> bits(RVDLA_OV7670_DOWNSAMPLE, RVDLA_OV7670_DOWNSAMPLE_VERTICAL);
  } else {
    format.height = mode.lines;
  }
  format.width = columns >> mode.byte_log2;
  if (has(RVDLA_OV7670_COM14, RVDLA_OV7670_COM14_SCALE_PCLK))
    mode.pclk_log2 = std::min(4U, bits(RVDLA_OV7670_COM14, RVDLA_OV7670_COM14_DIVIDER));
  if (!has(RVDLA_OV7670_COM7, kPresets) && has(RVDLA_OV7670_COM3, RVDLA_OV7670_COM3_ZOOM)) {
    // The zoom has a line buffer, so it sends a byte for each PCLK.
    const auto zoomed = [this](unsigned size, std::uint8_t index) {
      return size * 32 / std::clamp(bits(index, RVDLA_OV7670_XSC_FACTOR), 32U, 64U) & ~1U;
    };
    format.width = zoomed(format.width, RVDLA_OV7670_XSC);
    format.height = zoomed(format.height, RVDLA_OV7670_YSC);
    mode.byte_log2 = mode.pclk_log2;
  }
  format.width &= ~1U;
}

void SensorRegisters::read_pixels(FrameFormat& format) const {
  if (has(RVDLA_OV7670_COM7, RVDLA_OV7670_COM7_RGB)) {
    const bool five = bits(RVDLA_OV7670_COM15, RVDLA_OV7670_COM15_RGB555) == 3;
    format.pixel_format = has(RVDLA_OV7670_RGB444, RVDLA_OV7670_RGB444_ENABLE)
                              ? RVDLA_PIXEL_FORMAT_RGB444
                          : five ? RVDLA_PIXEL_FORMAT_RGB555
                                 : RVDLA_PIXEL_FORMAT_RGB565;
  }
  format.y_second = has(RVDLA_OV7670_TSLB, RVDLA_OV7670_TSLB_Y_SECOND);
  format.v_first = has(RVDLA_OV7670_COM13, RVDLA_OV7670_COM13_V_FIRST);
  format.spare_last = has(RVDLA_OV7670_RGB444, RVDLA_OV7670_RGB444_SPARE_LAST);
  format.mirror = has(RVDLA_OV7670_MVFP, RVDLA_OV7670_MVFP_MIRROR);
  format.flip = has(RVDLA_OV7670_MVFP, RVDLA_OV7670_MVFP_FLIP);
  format.pattern = bits(RVDLA_OV7670_XSC, RVDLA_OV7670_XSC_PATTERN) |
                   bits(RVDLA_OV7670_YSC, RVDLA_OV7670_YSC_PATTERN) << 1;
  if (has(RVDLA_OV7670_COM7, RVDLA_OV7670_COM7_BARS) ||
      has(RVDLA_OV7670_COM17, RVDLA_OV7670_COM17_BARS))
    format.pattern = RVDLA_PATTERN_BARS;
  constexpr std::array<std::pair<int, int>, 4> kRanges{{{16, 240}, {16, 240}, {1, 254}, {0, 255}}};
  std::tie(format.least, format.most) =
      kRanges[bits(RVDLA_OV7670_COM15, RVDLA_OV7670_COM15_FULL_RANGE)];
}

Mode SensorRegisters::mode() const {
  constexpr std::array<std::uint32_t, 4> kPllFactors{1, 4, 6, 8};
  Mode mode;
  mode.pll = kPllFactors[bits(RVDLA_OV7670_DBLV, RVDLA_OV7670_DBLV_PLL)];
  if (!has(RVDLA_OV7670_CLKRC, RVDLA_OV7670_CLKRC_UNDIVIDED))
    mode.divider = bits(RVDLA_OV7670_CLKRC, RVDLA_OV7670_CLKRC_DIVIDER) + 1;
  mode.gates_pclk = has(RVDLA_OV7670_COM10, RVDLA_OV7670_COM10_GATE_PCLK);
  mode.inverts_pclk = has(RVDLA_OV7670_COM10, RVDLA_OV7670_COM10_INVERT_PCLK);
  mode.inverts_href = has(RVDLA_OV7670_COM10, RVDLA_OV7670_COM10_INVERT_HREF);
  mode.inverts_vsync = has(RVDLA_OV7670_COM10, RVDLA_OV7670_COM10_INVERT_VSYNC);
  read_geometry(mode);
  read_pixels(mode.format);
  return mode;
}

}  // namespace rvdla::camera
