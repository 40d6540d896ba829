#include "kernels/common.h"

/* To the nearest, with halves away from zero. */
static inline int64_t divide(int64_t sum, int64_t count) {
  const int64_t rounded = sum + (sum < 0 ? -(count / 2) : count / 2);
  /* A 64-bit division is a long library call, and only a huge window needs it. */
  return count < 32768 ? (int32_t)rounded / (int32_t)count : rounded / count;
}

static inline int64_t pool_one(const rvdla_tensor* in, const int16_t* corner, int32_t rows,
                               int32_t columns, bool average) {
  int64_t sum = 0;
  int32_t largest = INT16_MIN;
  for (int32_t y = 0; y < rows; ++y, corner += in->mem_stride[0]) {
    const int16_t* value = corner;
    for (int32_t x = 0; x < columns; ++x, value += in->mem_stride[1]) {
      sum += *value;
      if (*value > largest) largest = *value;
    }
  }
  return average ? divide(sum, (int64_t)rows * columns) : largest;
}

/* Inlined into both kernels, so that each keeps only its own arithmetic. */
__attribute__((always_inline)) static inline rvdla_status pool(const rvdla_tensor* in,
                                                               const rvdla_pool_config* config,
                                                               const rvdla_tensor* out,
                                                               bool average) {
  const rvdla_window* window = &config->window;
  const rvdla_status status = check_window(in, window, out);
  if (status != RVDLA_OK) return status;
  if (in->fractional_bits != out->fractional_bits) return RVDLA_BAD_TENSOR;
  if (in->shape[2] != out->shape[2]) return RVDLA_SHAPE_MISMATCH;
  if (window->dilation_y != 1 || window->dilation_x != 1 ||
      config->output_min > config->output_max) {
    return RVDLA_BAD_CONFIG;
  }

  for (int32_t y = 0; y < (int32_t)out->shape[0]; ++y) {
    const tap_range rows = rows_inside(window, y);
    for (int32_t x = 0; x < (int32_t)out->shape[1]; ++x) {
      const tap_range columns = columns_inside(window, x);
      if (rows.count == 0 || columns.count == 0) return RVDLA_BAD_CONFIG;
      const int16_t* corner = pixel_at(in, rows.position, columns.position);
      int16_t* result = pixel_at(out, y, x);
      for (uint32_t channel = 0; channel < in->shape[2]; ++channel) {
        result[channel] = clamp(pool_one(in, corner + channel, rows.count, columns.count, average),
                                config->output_min, config->output_max);
      }
    }
  }
  return RVDLA_OK;
}

rvdla_status rvdla_krn_maxpool_nhwc_fx16(const rvdla_tensor* in, const rvdla_pool_config* config,
                                         const rvdla_tensor* out) {
  return pool(in, config, out, false);
}

rvdla_status rvdla_krn_avepool_nhwc_fx16(const rvdla_tensor* in, const rvdla_pool_config* config,
                                         const rvdla_tensor* out) {
  return pool(in, config, out, true);
}
