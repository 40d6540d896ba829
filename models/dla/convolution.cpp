// A convolution as a matrix product: a row for each output pixel, a column for each output channel,
// and terms in the order [ky][kx][input channel].

#include <array>
#include <vector>

#include "models/dla/engine.hpp"
#include "models/dla/matmul.hpp"

namespace rvdla::dla {
namespace {

Rescaling rescaling_of(const rvdla_dla_convolve& command) {
  switch (command.result) {
    case RVDLA_DLA_RESULT_SUMS: return {0, INT64_MIN, INT64_MAX};
    case RVDLA_DLA_RESULT_RAW32: return {0, INT32_MIN, INT32_MAX};
    default: return {command.shift, command.output_min, command.output_max};
  }
}

struct Position {
  std::int64_t y = 0;
  std::int64_t x = 0;
};

class Convolution {
 public:
  Convolution(const rvdla_dla_build& build, const rvdla_dla_convolve& command, Scratchpads& pads)
      : build_(build),
        command_(command),
        pads_(pads),
        steps_(command),
        y_(vertical(command.window)),
        x_(horizontal(command.window)),
        rescaling_(rescaling_of(command)),
        height_(y_.outputs()),
        width_(x_.outputs()),
        pairs_(ceil_div(steps_.kernel_taps * command.input_channels, 2)),
        rows_(2 * pairs_ * kTileRows),
        bias_(round_up(command.output_channels, kTileColumns)),
        columns_(2 * pairs_ * bias_.size()) {}

  void run() {
    for (group_ = 0; group_ < command_.groups; ++group_) {
      pack_weights();
      if ((command_.flags & RVDLA_DLA_FLAG_ADD_BIAS) != 0) {
        const std::size_t bytes = command_.output_channels * kBiasBytes;
        std::memcpy(bias_.data(), &pads_.channel[command_.bias_offset + group_ * bytes], bytes);
      }
      for (Position next; next.y < height_;) {
        for (row_count_ = 0; row_count_ < kTileRows && next.y < height_; ++row_count_) {
          positions_[row_count_] = next;
          gather(next, &rows_[2 * pairs_ * row_count_]);
          next = next.x + 1 < width_ ? Position{next.y, next.x + 1} : Position{next.y + 1, 0};
        }
        for (std::size_t column = 0; column < bias_.size(); column += kTileColumns) compute(column);
      }
    }
  }

 private:
  void pack_weights() {
    const std::size_t line_size = line_stride(build_) / kElementBytes;
    const std::size_t inputs = command_.input_channels;
    // Where each term's weight lies, from the place of its channel's first.
    std::vector<std::size_t> places;
    places.reserve(2 * pairs_);
    for (std::int64_t position = 0; position < y_.kernel * x_.kernel; ++position) {
      const std::size_t tap = position % x_.kernel * y_.kernel + position / x_.kernel;
      for (std::size_t step = 0; step < steps_.input; ++step) {
        const std::size_t place = steps_.line(0, 0, step, tap / command_.multipliers) * line_size +
                                  lane(build_, tap % command_.multipliers, 0, 0);
        const std::size_t count =
            std::min<std::size_t>(command_.workers, inputs - step * command_.workers);
        for (std::size_t worker = 0; worker < count; ++worker) places.push_back(place + worker);
      }
    }
    for (std::size_t channel = 0; channel < command_.output_channels; ++channel) {
      const std::size_t line =
          command_.weight_line + steps_.line(group_, channel / command_.convolvers, 0, 0);
      const std::size_t first =
          line * line_size + lane(build_, 0, channel % command_.convolvers, 0);
      const std::uint8_t* weights = pads_.weights.data() + first * kElementBytes;
      const std::size_t column = channel % kTileColumns;
      std::int16_t* packed = &columns_[2 * (pairs_ * (channel - column) + column)];
      for (std::size_t term = 0; term < places.size(); ++term) {
        packed[term / 2 * 2 * kTileColumns + term % 2] = load<std::int16_t>(weights, places[term]);
      }
    }
  }

  void gather(const Position& output, std::int16_t* terms) const {
    const std::size_t channels = command_.input_channels;
    const std::size_t bytes = channels * kElementBytes;
    const std::int64_t left = x_.position(output.x, 0);
    const bool rows_are_runs = x_.dilation == 1 && command_.input.pixel_stride == bytes &&
                               left >= 0 && left + x_.kernel <= x_.input;
    const std::int64_t taps_a_copy = rows_are_runs ? x_.kernel : 1;
    for (std::int64_t ky = 0; ky < y_.kernel; ++ky) {
      const std::int64_t y = y_.position(output.y, ky);
      for (std::int64_t kx = 0; kx < x_.kernel; kx += taps_a_copy) {
        const std::int64_t x = x_.position(output.x, kx);
        if (y < 0 || y >= y_.input || x < 0 || x >= x_.input) {
          std::memset(terms, 0, bytes * taps_a_copy);
        } else {
          std::memcpy(terms, pixel(pads_.input, command_.input, y, x) + group_ * bytes,
                      bytes * taps_a_copy);
        }
        terms += channels * taps_a_copy;
      }
    }
  }

  // The tile of the gathered rows that starts at this column.
  void compute(std::size_t column) {
    const std::size_t count = std::min(kTileColumns, command_.output_channels - column);
    const std::size_t channel = group_ * command_.output_channels + column;
    const auto kept = [&](const Position& at) {
      const std::size_t pixels = at.y * width_ + at.x;
      return &pads_.sums[command_.sum_index + pixels * command_.groups * command_.output_channels +
                         channel];
    };
    multiply_tile(rows_.data(), &columns_[2 * pairs_ * column], pairs_, sums_.data());
    if ((command_.flags & RVDLA_DLA_FLAG_ADD_SUMS) != 0) {
      for (std::size_t row = 0; row < row_count_; ++row) {
        std::int64_t* sums = &sums_[row * kTileColumns];
        std::transform(sums, sums + count, kept(positions_[row]), sums, std::plus<>());
      }
    }
    finish_tile(sums_.data(), &bias_[column], rescaling_);

    for (std::size_t row = 0; row < row_count_; ++row) {
      const Position& at = positions_[row];
      const std::int64_t* results = &sums_[row * kTileColumns];
      if (command_.result == RVDLA_DLA_RESULT_SUMS) {
        std::copy_n(results, count, kept(at));
      } else if (command_.result == RVDLA_DLA_RESULT_RAW32) {
        write<std::int32_t>(results, count, at, channel);
      } else {
        write<std::int16_t>(results, count, at, channel);
      }
    }
  }

  template <typename T>
  void write(const std::int64_t* results, std::size_t count, const Position& at,
             std::size_t channel) {
    std::array<T, kTileColumns> narrow;
    std::copy_n(results, kTileColumns, narrow.begin());
    std::memcpy(pixel(pads_.output, command_.output, at.y, at.x) + channel * sizeof(T),
                narrow.data(), count * sizeof(T));
  }

  const rvdla_dla_build& build_;
  const rvdla_dla_convolve& command_;
  Scratchpads& pads_;
  const Steps steps_;
  const Axis y_;
  const Axis x_;
  const Rescaling rescaling_;
  const std::int64_t height_;
  const std::int64_t width_;
  const std::size_t pairs_;

  std::size_t group_ = 0;
  std::size_t row_count_ = 0;
  std::array<Position, kTileRows> positions_;
  std::vector<std::int16_t> rows_;
  std::vector<std::int32_t> bias_;
  std::vector<std::int16_t> columns_;
  std::array<std::int64_t, kTileRows * kTileColumns> sums_{};
};

}  // namespace

void execute(const rvdla_dla_build& build, const rvdla_dla_convolve& command, Scratchpads& pads) {
  Convolution(build, command, pads).run();
}

}  // namespace rvdla::dla
