#include "tests/support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rvdla::test {
namespace {

// Calls visit(ky, kx, pixel) for each tap of an output that lies on the input.
template <typename Visit>
void for_each_tap(const rvdla_window& w, int output, Visit visit) {
  const int oy = output / output_width(w);
  const int ox = output % output_width(w);
  for (int ky = 0; ky < w.kernel_height; ++ky) {
    for (int kx = 0; kx < w.kernel_width; ++kx) {
      const int y = oy * w.stride_y + ky * w.dilation_y - w.pad_top;
      const int x = ox * w.stride_x + kx * w.dilation_x - w.pad_left;
      if (y < 0 || y >= w.input_height || x < 0 || x >= w.input_width) continue;
      visit(ky, kx, y * w.input_width + x);
    }
  }
}

}  // namespace

std::int16_t Bounds::clamp(double value) const {
  return static_cast<std::int16_t>(std::clamp<double>(value, min, max));
}

int output_height(const rvdla_window& w) {
  const int padded = w.input_height + w.pad_top + w.pad_bottom;
  return (padded - w.dilation_y * (w.kernel_height - 1) - 1) / w.stride_y + 1;
}

int output_width(const rvdla_window& w) {
  const int padded = w.input_width + w.pad_left + w.pad_right;
  return (padded - w.dilation_x * (w.kernel_width - 1) - 1) / w.stride_x + 1;
}

std::vector<std::int64_t> reference_sums(const rvdla_window& w, int groups, const Values& input,
                                         const Values& weights,
                                         const std::vector<std::int32_t>& bias) {
  const std::size_t channels = input.size() / w.input_height / w.input_width;
  const std::size_t inputs = channels / groups;
  const int pixels = output_height(w) * output_width(w);
  std::vector<std::int64_t> sums;
  for (int pixel = 0; pixel < pixels; ++pixel) {
    for (std::size_t output = 0; output < bias.size(); ++output) {
      const std::size_t group = output / (bias.size() / groups);
      std::int64_t sum = bias[output];
      for_each_tap(w, pixel, [&](int ky, int kx, int at) {
        for (std::size_t i = 0; i < inputs; ++i) {
          sum += std::int64_t{input[at * channels + group * inputs + i]} *
                 weights[((output * w.kernel_height + ky) * w.kernel_width + kx) * inputs + i];
        }
      });
      sums.push_back(sum);
    }
  }
  return sums;
}

Values reference_rescale(const std::vector<std::int64_t>& sums, int shift, Bounds bounds) {
  const double step = std::ldexp(1.0, -shift);
  Values result;
  for (const std::int64_t sum : sums) {
    result.push_back(bounds.clamp(std::floor(static_cast<double>(sum) * step + 0.5)));
  }
  return result;
}

Values reference_requantise(const std::vector<std::int64_t>& sums,
                            const std::vector<rvdla_scale>& scales, int zero_point, Bounds bounds) {
  Values result;
  for (const std::int64_t sum : sums) {
    const rvdla_scale& scale = scales[result.size() % scales.size()];
    const std::int64_t product = sum * (1 << std::max(scale.exponent, 0)) * scale.multiplier;
    const auto high = static_cast<double>((product + (1 << 30)) >> 31);
    result.push_back(
        bounds.clamp(std::round(std::ldexp(high, std::min(scale.exponent, 0))) + zero_point));
  }
  return result;
}

Values reference_pool(const rvdla_window& w, const Values& input, bool average, Bounds bounds) {
  const std::size_t channels = input.size() / w.input_height / w.input_width;
  Values result;
  for (int pixel = 0; pixel < output_height(w) * output_width(w); ++pixel) {
    for (std::size_t channel = 0; channel < channels; ++channel) {
      std::vector<double> seen;
      for_each_tap(w, pixel,
                   [&](int, int, int at) { seen.push_back(input[at * channels + channel]); });
      const double mean =
          std::accumulate(seen.begin(), seen.end(), 0.0) / static_cast<double>(seen.size());
      result.push_back(
          bounds.clamp(average ? std::round(mean) : *std::max_element(seen.begin(), seen.end())));
    }
  }
  return result;
}

Values reference_lrn(const CaffeLrn& lrn, const Values& input, int fractional_bits, Bounds bounds) {
  const int count = static_cast<int>(input.size());
  const int channels = count / lrn.side / lrn.side;
  const int reach = lrn.within_channel ? lrn.local_size / 2 : 0;
  const int depth = lrn.within_channel ? 0 : lrn.local_size / 2;
  Values result;
  for (int i = 0; i < count; ++i) {
    double squares = 0;
    for (int j = 0; j < count; ++j) {
      if (std::abs(i % channels - j % channels) <= depth &&
          std::abs(i / channels % lrn.side - j / channels % lrn.side) <= reach &&
          std::abs(i / channels / lrn.side - j / channels / lrn.side) <= reach) {
        squares += std::pow(std::ldexp(input[j], -fractional_bits), 2);
      }
    }
    const double terms = std::pow(lrn.local_size, lrn.within_channel ? 2 : 1);
    result.push_back(bounds.clamp(
        std::round(input[i] * std::pow(lrn.k + lrn.alpha / terms * squares, -lrn.beta))));
  }
  return result;
}

}  // namespace rvdla::test
