// A convolution as a matrix product: a row for each output pixel, a column for each output channel,
// and terms in the order [ky][kx][input channel].

#include <array>
#include <limits>
#include <vector>

#include "models/dla/engine.hpp"
#include "models/dla/matmul.hpp"

namespace rvdla::dla {
namespace {

std::int64_t wrap_to_48_bits(std::int64_t sum) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) << 16) >> 16;
}

class Convolution {
 public:
  Convolution(const rvdla_dla_build& build, const rvdla_dla_convolve& command, Scratchpads& pads)
      : build_(build),
        command_(command),
        pads_(pads),
        steps_(command),
        y_(vertical(command.window)),
        x_(horizontal(command.window)),
        width_(x_.outputs()),
        pixels_(y_.outputs() * width_),
        pairs_(ceil_div(steps_.kernel_taps * command.input_channels, 2)),
        rows_(2 * pairs_ * kTileRows),
        columns_(2 * pairs_ * round_up(command.output_channels, kTileColumns)) {}

  void run() {
    std::array<std::int64_t, kTileRows * kTileColumns> sums{};
    for (std::size_t group = 0; group < command_.groups; ++group) {
      pack_weights(group);
      for (std::size_t first = 0; first < pixels_; first += kTileRows) {
        const std::size_t count = std::min(kTileRows, pixels_ - first);
        for (std::size_t row = 0; row < count; ++row) gather(group, first + row, row);
        for (std::size_t channel = 0; channel < command_.output_channels; channel += kTileColumns) {
          multiply_tile(rows_.data(), &columns_[2 * pairs_ * channel], pairs_, sums.data());
          for (std::size_t row = 0; row < count; ++row) {
            drain(first + row, group * command_.output_channels + channel,
                  std::min(kTileColumns, command_.output_channels - channel),
                  &sums[row * kTileColumns]);
          }
        }
      }
    }
  }

 private:
  void pack_weights(std::size_t group) {
    const std::size_t line_size = array_size(build_);
    const std::size_t inputs = command_.input_channels;
    // Where each term's weight lies, from the place of its channel's first.
    std::vector<std::size_t> places;
    places.reserve(2 * pairs_);
    for (std::size_t tap = 0; tap < steps_.kernel_taps; ++tap) {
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
          command_.weight_line + steps_.line(group, channel / command_.convolvers, 0, 0);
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

  void gather(std::size_t group, std::size_t output, std::size_t row) {
    const std::size_t channels = command_.input_channels;
    const std::size_t bytes = channels * kElementBytes;
    const auto output_y = static_cast<std::int64_t>(output / width_);
    const auto output_x = static_cast<std::int64_t>(output % width_);
    const std::int64_t left = x_.position(output_x, 0);
    const bool rows_are_runs = x_.dilation == 1 && command_.input.pixel_stride == bytes &&
                               command_.groups == 1 && left >= 0 && left + x_.kernel <= x_.input;
    const std::int64_t taps_a_copy = rows_are_runs ? x_.kernel : 1;

    std::int16_t* terms = &rows_[2 * pairs_ * row];
    for (std::int64_t ky = 0; ky < y_.kernel; ++ky) {
      const std::int64_t y = y_.position(output_y, ky);
      for (std::int64_t kx = 0; kx < x_.kernel; kx += taps_a_copy) {
        const std::int64_t x = x_.position(output_x, kx);
        if (y < 0 || y >= y_.input || x < 0 || x >= x_.input) {
          std::memset(terms, 0, bytes * taps_a_copy);
        } else {
          std::memcpy(terms, pixel(pads_.input, command_.input, y, x) + group * bytes,
                      bytes * taps_a_copy);
        }
        terms += channels * taps_a_copy;
      }
    }
  }

  void drain(std::size_t output, std::size_t channel, std::size_t count, std::int64_t* sums) {
    const std::size_t kept =
        command_.sum_index + output * command_.groups * command_.output_channels + channel;
    if ((command_.flags & RVDLA_DLA_FLAG_ADD_SUMS) != 0) {
      for (std::size_t i = 0; i < count; ++i) sums[i] += pads_.sums[kept + i];
    }
    if ((command_.flags & RVDLA_DLA_FLAG_ADD_BIAS) != 0) {
      const std::uint8_t* bias = pads_.channel.data() + command_.bias_offset;
      for (std::size_t i = 0; i < count; ++i) sums[i] += load<std::int32_t>(bias, channel + i);
    }
    if (command_.result == RVDLA_DLA_RESULT_SUMS) {
      for (std::size_t i = 0; i < count; ++i) pads_.sums[kept + i] = wrap_to_48_bits(sums[i]);
      return;
    }
    std::uint8_t* results =
        pixel(pads_.output, command_.output, static_cast<std::int64_t>(output / width_),
              static_cast<std::int64_t>(output % width_));
    if (command_.result == RVDLA_DLA_RESULT_RAW32) {
      using Limits = std::numeric_limits<std::int32_t>;
      write<std::int32_t>(sums, count, 0, Limits::min(), Limits::max(), results, channel);
    } else {
      write<std::int16_t>(sums, count, command_.shift, command_.output_min, command_.output_max,
                          results, channel);
    }
  }

  template <typename T>
  static void write(const std::int64_t* sums, std::size_t count, unsigned shift, std::int64_t min,
                    std::int64_t max, std::uint8_t* results, std::size_t channel) {
    const std::int64_t half = (std::int64_t{1} << shift) >> 1;
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t rounded = (wrap_to_48_bits(sums[i]) + half) >> shift;
      store(results, channel + i, static_cast<T>(std::min(std::max(rounded, min), max)));
    }
  }

  const rvdla_dla_build& build_;
  const rvdla_dla_convolve& command_;
  Scratchpads& pads_;
  const Steps steps_;
  const Axis y_;
  const Axis x_;
  const std::size_t width_;
  const std::size_t pixels_;
  const std::size_t pairs_;
  std::vector<std::int16_t> rows_;
  std::vector<std::int16_t> columns_;
};

}  // namespace

void execute(const rvdla_dla_build& build, const rvdla_dla_convolve& command, Scratchpads& pads) {
  Convolution(build, command, pads).run();
}

}  // namespace rvdla::dla
