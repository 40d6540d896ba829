#pragma once

// Layers as docs/arithmetic.md defines them, in the plainest loops. No code is shared with the
// product; the window is only a record of numbers.

#include <cstdint>
#include <vector>

#include "spec/commands.h"

namespace rvdla::test {

using Values = std::vector<std::int16_t>;

struct Bounds {
  int min;
  int max;

  std::int16_t clamp(double value) const;
};

int output_height(const rvdla_window& window);
int output_width(const rvdla_window& window);

// input [y][x][channel], weights [output][ky][kx][input / groups]. Returns [y][x][output].
std::vector<std::int64_t> reference_sums(const rvdla_window& window, int groups,
                                         const Values& input, const Values& weights,
                                         const std::vector<std::int32_t>& bias);

Values reference_rescale(const std::vector<std::int64_t>& sums, int shift, Bounds bounds);

// sa8, with a scale for each channel.
Values reference_requantise(const std::vector<std::int64_t>& sums,
                            const std::vector<rvdla_scale>& scales, int zero_point, Bounds bounds);

Values reference_pool(const rvdla_window& window, const Values& input, bool average, Bounds bounds);

// As Caffe defines it, in floating point, on a square image.
struct CaffeLrn {
  int side;
  int local_size;
  bool within_channel;
  double alpha;
  double beta;
  double k;
};
Values reference_lrn(const CaffeLrn& lrn, const Values& input, int fractional_bits, Bounds bounds);

}  // namespace rvdla::test
