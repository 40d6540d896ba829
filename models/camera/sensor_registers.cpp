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

// Each register's value after a reset, from table 5 of the datasheet (version 1.4). That gives none
// for a reserved register, or for one beyond these; they start at 0 here.
constexpr int kRsv = -1;
constexpr std::array<int, 0xd0> kResetValues{
    0x00, 0x80, 0x80, 0x00, 0x00, 0x00, 0x00, 0x00,  // 0x00
    0x00, 0x01, 0x76, 0x73, 0x00, 0x00, 0x01, 0x43,  // 0x08
    0x40, 0x80, 0x00, 0x8f, 0x4a, 0x00, kRsv, 0x11,  // 0x10
    0x61, 0x03, 0x7b, 0x00, 0x7f, 0xa2, 0x01, 0x00,  // 0x18
    0x04, 0x02, 0x01, 0x00, 0x75, 0x63, 0xd4, 0x80,  // 0x20
    0x80, kRsv, 0x00, 0x00, 0x80, 0x00, 0x00, 0x00,  // 0x28
    0x08, 0x30, 0x80, 0x08, 0x11, kRsv, kRsv, 0x3f,  // 0x30
    0x01, 0x00, 0x0d, 0x00, 0x68, 0x88, 0x00, 0x00,  // 0x38
    0xc0, 0x08, 0x00, 0x14, 0xf0, 0x45, 0x61, 0x51,  // 0x40
    0x79, kRsv, kRsv, 0x00, 0x00, kRsv, kRsv, 0x40,  // 0x48
    0x34, 0x0c, 0x17, 0x29, 0x40, 0x00, 0x40, 0x80,  // 0x50
    0x1e, kRsv, kRsv, kRsv, kRsv, kRsv, kRsv, kRsv,  // 0x58
    kRsv, kRsv, 0x00, 0x00, 0x50, 0x30, 0x00, 0x80,  // 0x60
    0x80, 0x00, 0x00, 0x0a, 0x02, 0x55, 0xc0, 0x9a,  // 0x68
    0x3a, 0x35, 0x11, 0x00, 0x00, 0x0f, 0x01, 0x10,  // 0x70
    kRsv, kRsv, 0x24, 0x04, 0x07, 0x10, 0x28, 0x36,  // 0x78
    0x44, 0x52, 0x60, 0x6c, 0x78, 0x8c, 0x9e, 0xbb,  // 0x80
    0xd2, 0xe5, kRsv, kRsv, 0x00, kRsv, kRsv, kRsv,  // 0x88
    kRsv, kRsv, 0x00, 0x00, 0x50, 0x50, kRsv, kRsv,  // 0x90
    kRsv, kRsv, kRsv, kRsv, kRsv, 0x99, 0x7f, 0xc0,  // 0x98
    0x90, kRsv, 0x02, kRsv, 0x00, 0x0f, 0xf0, 0xc1,  // 0xa0
    0xf0, 0xc1, 0x14, 0x0f, 0x00, 0x80, 0x80, 0x80,  // 0xa8
    kRsv, 0x00, kRsv, 0x80, kRsv, 0x04, kRsv, kRsv,  // 0xb0
    kRsv, kRsv, kRsv, kRsv, kRsv, kRsv, 0x00, 0x00,  // 0xb8
    0x00, 0x00, kRsv, kRsv, kRsv, kRsv, kRsv, kRsv,  // 0xc0
    kRsv, 0xc0, kRsv, kRsv, kRsv, kRsv, kRsv, kRsv,  // 0xc8
};

bool is_reserved(std::uint8_t index) {
  return index >= kResetValues.size() || kResetValues[index] == kRsv;
}

std::uint8_t reset_value(std::uint8_t index) {
  return is_reserved(index) ? 0 : kResetValues[index];
}

bool is_read_only(std::uint8_t index) {
  return index == RVDLA_OV7670_PID || index == RVDLA_OV7670_VER || index == RVDLA_OV7670_MIDH ||
         index == RVDLA_OV7670_MIDL;
}

// The bits that may differ from their reset values and still get the sensor's behaviour.
unsigned modelled_bits(std::uint8_t index) {
  switch (index) {
    case RVDLA_OV7670_CLKRC:
    case RVDLA_OV7670_HSTART:
    case RVDLA_OV7670_HSTOP:
    case RVDLA_OV7670_VSTART:
    case RVDLA_OV7670_VSTOP:
    case RVDLA_OV7670_XSC:
    case RVDLA_OV7670_YSC: return 0xff;
    case RVDLA_OV7670_VREF: return 0x0f;
    case RVDLA_OV7670_COM3: return 0x0c;
    case RVDLA_OV7670_COM7: return 0x3e;
    case RVDLA_OV7670_COM10: return 0x3a;
    case RVDLA_OV7670_MVFP: return 0x30;
    case RVDLA_OV7670_HREF: return 0x3f;
    case RVDLA_OV7670_TSLB: return 0x09;
    case RVDLA_OV7670_COM13: return 0x01;
    case RVDLA_OV7670_COM14: return 0x1f;
    case RVDLA_OV7670_COM15: return 0xf0;
    case RVDLA_OV7670_COM17: return 0x08;
    case RVDLA_OV7670_DBLV: return 0xc0;
    case RVDLA_OV7670_DOWNSAMPLE: return 0x33;
    case RVDLA_OV7670_SCALER_CLOCK: return 0xf7;
    case RVDLA_OV7670_RGB444: return 0x03;
    default: return 0;
  }
}

// A window that is as large as the view shows all of it, wherever it starts.
unsigned offset_in_view(unsigned start, unsigned origin, unsigned size, unsigned view) {
  return std::min(start - std::min(start, origin), view - std::min(size, view));
}

}  // namespace

void SensorRegisters::reset(std::uint8_t index) { values_[index] = reset_value(index); }

void SensorRegisters::reset() {
  for (std::size_t index = 0; index < values_.size(); ++index) reset(index);
}

bool SensorRegisters::sends_grb422() const {
  return has(RVDLA_OV7670_COM7, RVDLA_OV7670_COM7_RGB) &&
         !has(RVDLA_OV7670_COM15, RVDLA_OV7670_COM15_RGB565);
}

void SensorRegisters::note_unmodelled(std::uint8_t index) {
  const unsigned changed = values_[index] ^ reset_value(index);
  if (is_reserved(index) || (changed & ~modelled_bits(index)) != 0) unmodelled_bits_.insert(index);
  unmodelled_ = unmodelled_bits_;
  // The datasheet does not give the order of that format's bytes. A driver passes through it when
  // it writes COM7 before COM15, so it counts only while it lasts.
  if (sends_grb422()) unmodelled_.insert(RVDLA_OV7670_COM15);
}

void SensorRegisters::write(std::uint8_t index, std::uint8_t value) {
  if (is_read_only(index)) return;
  const bool new_size = index == RVDLA_OV7670_COM7 && ((value ^ values_[index]) & kPresets) != 0;
  values_[index] = value;
  note_unmodelled(index);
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
  const unsigned bottom = std::max(line(RVDLA_OV7670_VSTOP, RVDLA_OV7670_VREF_STOP), top);
  mode.lines = std::min(bottom - top, kMaxLines);
  mode.first_line = offset_in_view(top, kFirstLine, mode.lines, RVDLA_SENSOR_HEIGHT);
  mode.first_clock = 2 * offset_in_view(left, kFirstColumn, columns, RVDLA_SENSOR_WIDTH);
  FrameFormat& format = mode.format;
  format.window = {mode.first_clock / 2.0, 1.0 * mode.first_line,
                   std::min<double>(columns, RVDLA_SENSOR_WIDTH),
                   std::min<double>(mode.lines, RVDLA_SENSOR_HEIGHT)};

  if (has(RVDLA_OV7670_COM7, kPresets)) {
    // A preset halves each side, or quarters it. Those of CIF start from 576 rows, not 480.
    const unsigned halvings = has(RVDLA_OV7670_COM7, RVDLA_OV7670_COM7_QCIF) ? 2 : 1;
    const unsigned rows = has(RVDLA_OV7670_COM7, kCifs) ? mode.lines * 6 / 5 : mode.lines;
    mode.byte_log2 = halvings;
    mode.pclk_log2 = halvings;
    format.height = rows >> halvings;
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
      const unsigned factor = std::clamp(bits(index, RVDLA_OV7670_XSC_FACTOR), 32U, 64U);
      return (size * 32 / factor) & ~1U;
    };
    format.width = zoomed(format.width, RVDLA_OV7670_XSC);
    format.height = zoomed(format.height, RVDLA_OV7670_YSC);
    mode.byte_log2 = mode.pclk_log2;
  }
  format.width &= ~1U;
}

void SensorRegisters::read_pixels(FrameFormat& format) const {
  if (!has(RVDLA_OV7670_COM7, RVDLA_OV7670_COM7_RGB)) {
    format.pixel_format = RVDLA_PIXEL_FORMAT_YUV422;
  } else if (sends_grb422()) {
    format.grb422 = true;
  } else if (has(RVDLA_OV7670_RGB444, RVDLA_OV7670_RGB444_ENABLE)) {
    format.pixel_format = RVDLA_PIXEL_FORMAT_RGB444;
  } else if (bits(RVDLA_OV7670_COM15, RVDLA_OV7670_COM15_RGB555) == 3) {
    format.pixel_format = RVDLA_PIXEL_FORMAT_RGB555;
  } else {
    format.pixel_format = RVDLA_PIXEL_FORMAT_RGB565;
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
