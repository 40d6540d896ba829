#include "kernels/window.h"

/* To the nearest, with halves away from zero. */
static inline int32_t mean_of(int64_t sum, int32_t count) {
  const int64_t rounded = sum + (sum < 0 ? -(count / 2) : count / 2);
  /* A 64-bit division is a long library call, and only a huge window needs it. */
  return count < 32768 ? (int32_t)rounded / count : (int32_t)(rounded / count);
}

RVDLA_SPECIALISED int32_t pool_one(uint32_t type, bool average, const char* corner, int32_t rows,
                                   int32_t columns, int32_t row_step, int32_t column_step) {
  int64_t sum = 0;
  int32_t largest = INT16_MIN;
  for (int32_t y = 0; y < rows; ++y, corner += row_step) {
    int32_t row_sum = 0;
    const char* place = corner;
    for (int32_t x = 0; x < columns; ++x, place += column_step) {
      const int32_t value = load_element(place, type);
      row_sum += value;
      if (value > largest) largest = value;
    }
    sum += row_sum;
  }
  return average ? mean_of(sum, rows * columns) : largest;
}

static rvdla_status check_pooling(uint32_t type, const rvdla_tensor* in,
                                  const rvdla_window_config* config, const rvdla_tensor* out) {
  RVDLA_CHECK(config != NULL && is_range(&config->range, type), RVDLA_BAD_CONFIG);
  RVDLA_TRY(check_window(in, &config->window, out, type));
  RVDLA_CHECK(in->shape[2] == out->shape[2], RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(same_format(in, out), RVDLA_BAD_FORMAT);
  for (int32_t y = 0; y < (int32_t)out->shape[0]; ++y)
    RVDLA_CHECK(rows_inside(&config->window, y).count != 0, RVDLA_BAD_CONFIG);
  for (int32_t x = 0; x < (int32_t)out->shape[1]; ++x)
    RVDLA_CHECK(columns_inside(&config->window, x).count != 0, RVDLA_BAD_CONFIG);
  return RVDLA_OK;
}

RVDLA_SPECIALISED rvdla_status pool(uint32_t type, bool average, const rvdla_tensor* in,
                                    const rvdla_window_config* config, const rvdla_tensor* out) {
  RVDLA_TRY(check_pooling(type, in, config, out));
  const rvdla_window* window = &config->window;
  const rvdla_range range = config->range;
  const int32_t size = size_of_type(type);
  const int32_t pixel_bytes = size * (int32_t)in->shape[2];
  const int32_t row_step = size * in->mem_stride[0] * window->dilation_y;
  const int32_t column_step = size * in->mem_stride[1] * window->dilation_x;
  for (int32_t y = 0; y < (int32_t)out->shape[0]; ++y) {
    const tap_range rows = rows_inside(window, y);
    for (int32_t x = 0; x < (int32_t)out->shape[1]; ++x) {
      const tap_range columns = columns_inside(window, x);
      const char* corner = pixel_at(in, rows.position, columns.position);
      char* result = pixel_at(out, y, x);
      for (int32_t at = 0; at < pixel_bytes; at += size) {
        const int32_t value =
            pool_one(type, average, corner + at, rows.count, columns.count, row_step, column_step);
        store_element(result + at,
                      value < range.min   ? range.min
                      : value > range.max ? range.max
                                          : value,
                      type);
      }
    }
  }
  return RVDLA_OK;
}

#define RVDLA_POOLING(name, type, average)                                                 \
  rvdla_status rvdla_krn_##name(const rvdla_tensor* in, const rvdla_window_config* config, \
                                const rvdla_tensor* out) {                                 \
    return pool(type, average, in, config, out);                                           \
  }

RVDLA_POOLING(maxpool_nhwc_fx16, RVDLA_TYPE_FX16, false)
RVDLA_POOLING(maxpool_nhwc_sa8, RVDLA_TYPE_SA8, false)
RVDLA_POOLING(avepool_nhwc_fx16, RVDLA_TYPE_FX16, true)
RVDLA_POOLING(avepool_nhwc_sa8, RVDLA_TYPE_SA8, true)
