#include "models/camera/ov7670.hpp"

#include <algorithm>
#include <utility>

#include "spec/ov7670.h"

namespace rvdla::camera {
namespace {

constexpr unsigned kVsyncLines = 3;
constexpr unsigned kFirstActiveLine = 20;
constexpr std::uint64_t kLineTicks = std::uint64_t{2} * RVDLA_OV7670_LINE_CLOCKS;
constexpr std::uint64_t kFrameTicks = kLineTicks * RVDLA_OV7670_FRAME_LINES;

}  // namespace

Ov7670::Ov7670(Hertz system_hz, Hertz xclk_hz)
    : system_hz_(system_hz), xclk_hz_(xclk_hz), sccb_(RVDLA_OV7670_ADDRESS, *this) {
  apply_registers();
}

void Ov7670::show(Scenes scenes) {
  scenes_ = std::move(scenes);
  shown_ = 0;
  bytes_.clear();
}

void Ov7670::next_picture() {
  if (scenes_.per_second != 0 || shown_ + 1 >= scenes_.count) return;
  ++shown_;
  bytes_.clear();
}

void Ov7670::set_sccb(bool sioc, bool siod, Cycles at) {
  const bool rises = sioc && !sioc_;
  sioc_ = sioc;
  if (rises) {
    if (sioc_rose_) shortest_sccb_period_ = std::min(shortest_sccb_period_, at - *sioc_rose_);
    sioc_rose_ = at;
  }
  now_ = at;
  sccb_.set_wires(sioc, siod);
}

void Ov7670::write_register(std::uint8_t index, std::uint8_t value) {
  if (index == RVDLA_OV7670_COM7 && (value & RVDLA_OV7670_COM7_RESET) != 0) {
    origin_tick_ = round_up(tick_at(now_), kFrameTicks);
    origin_ = now_;
    awake_ = now_ + system_hz_ / 1000;
    registers_.reset();
  } else {
    registers_.write(index, value);
  }
  apply_registers();
}

void Ov7670::apply_registers() {
  const Mode mode = registers_.mode();
  if (mode.pll != mode_.pll || mode.divider != mode_.divider) {
    origin_tick_ = tick_at(now_);
    origin_ = now_;
  }
  mode_ = mode;
  bytes_.clear();
  rows_.assign(RVDLA_OV7670_FRAME_LINES, -1);
  for (unsigned row = 0; row < mode.format.height; ++row) {
    rows_[kFirstActiveLine + mode.first_line + row * mode.lines / mode.format.height] =
        static_cast<int>(row);
  }
}

// A frame shows what was in view when it began.
const std::uint8_t* Ov7670::bytes_of(std::uint64_t frame, unsigned row) {
  if (scenes_.per_second != 0 && frame != timed_frame_) {
    timed_frame_ = frame;
    const double seconds = static_cast<double>(start_of(frame)) / static_cast<double>(system_hz_);
    const auto index = static_cast<std::size_t>(
        std::min(seconds * scenes_.per_second, static_cast<double>(scenes_.count - 1)));
    if (index != shown_) bytes_.clear();
    shown_ = index;
  }
  // While firmware sets the sensor up, it sees a few bytes of many formats. A whole frame of each
  // would be slow to make from a large picture.
  constexpr unsigned kBandRows = 32;
  const unsigned first_row = row - row % kBandRows;
  if (bytes_.empty() || first_row != first_row_) {
    static const Picture kBlack{1, 1, {0, 0, 0}};
    const Picture& picture = scenes_.count != 0 ? scenes_.at(shown_) : kBlack;
    first_row_ = first_row;
    bytes_ = encode_rows(picture, mode_.format,
                         {first_row, std::min(kBandRows, mode_.format.height - first_row)});
  }
  return &bytes_[std::size_t{2} * mode_.format.width * (row - first_row)];
}

std::uint64_t Ov7670::tick_at(Cycles at) const {
  return origin_tick_ + convert_ticks(at - std::min(at, origin_), cycle_rate(), tick_rate());
}

Cycles Ov7670::cycle_of(std::uint64_t tick) const {
  return origin_ + first_tick_at(tick - std::min(tick, origin_tick_), tick_rate(), cycle_rate());
}

std::uint64_t Ov7670::frame_at(Cycles at) const { return tick_at(at) / kFrameTicks; }

Cycles Ov7670::start_of(std::uint64_t frame) const { return cycle_of(frame * kFrameTicks); }

double Ov7670::cycles_in(double internal_clocks) const {
  return 2 * internal_clocks * static_cast<double>(cycle_rate()) / static_cast<double>(tick_rate());
}

Ov7670::Beam Ov7670::beam_at(Cycles at) const {
  const std::uint64_t tick = tick_at(at);
  const auto line = static_cast<unsigned>(tick / kLineTicks % RVDLA_OV7670_FRAME_LINES);
  if (rows_[line] < 0) return {tick, line, tick % kLineTicks, kLineTicks, kLineTicks};
  // A line starts as PCLK falls.
  const std::uint64_t pclk_ticks = std::uint64_t{2} << mode_.pclk_log2;
  const std::uint64_t from = (std::uint64_t{2} * mode_.first_clock) & ~(pclk_ticks - 1);
  const std::uint64_t length = std::uint64_t{4} * mode_.format.width << mode_.byte_log2;
  return {tick, line, tick % kLineTicks, from, std::min(from + length, kLineTicks)};
}

std::optional<std::pair<Place, Cycles>> Ov7670::byte_at(Cycles at) const {
  const Beam beam = beam_at(at);
  if (!beam.in_href() || at >= disconnected_) return std::nullopt;
  const std::uint64_t index = (beam.column - beam.href_from) >> (mode_.byte_log2 + 1);
  const Place place{beam.tick / kFrameTicks, static_cast<unsigned>(rows_[beam.line]),
                    static_cast<unsigned>(index)};
  const std::uint64_t line_start = beam.tick - beam.column;
  const std::uint64_t byte_end = beam.href_from + ((index + 1) << (mode_.byte_log2 + 1));
  return std::pair(place, cycle_of(line_start + byte_end));
}

Pins Ov7670::pins(Cycles at) {
  if (at >= disconnected_) return {0, false, false, false, false, kNever};
  const Beam beam = beam_at(at);
  Pins pins;
  pins.siod_low = sccb_.pulls_data_low();
  pins.vsync = (beam.line < kVsyncLines) != mode_.inverts_vsync;
  pins.href = beam.in_href() != mode_.inverts_href;
  pins.pclk = mode_.inverts_pclk;
  // The column at which a pin next changes.
  std::uint64_t next = beam.column < beam.href_from ? beam.href_from : kLineTicks;
  if (beam.in_href() || !mode_.gates_pclk) {
    const std::uint64_t phase = beam.column >> mode_.pclk_log2;
    pins.pclk = (phase % 2 != 0) != mode_.inverts_pclk;
    next = std::min(next, (phase + 1) << mode_.pclk_log2);
  }
  if (beam.in_href()) {
    const std::uint64_t index = (beam.column - beam.href_from) >> (mode_.byte_log2 + 1);
    pins.data = bytes_of(beam.tick / kFrameTicks, rows_[beam.line])[index];
    next = std::min(next, beam.href_from + ((index + 1) << (mode_.byte_log2 + 1)));
  }
  pins.stable_until = std::min(cycle_of(beam.tick - beam.column + next), disconnected_);
  return pins;
}

}  // namespace rvdla::camera
