#include "kernels/window.h"

/* To the nearest, with halves away from zero. */
static inline int32_t mean_of(int64_t sum, int32_t count) {
  const int64_t rounded = sum + (sum < 0 ? -(count / 2) : count / 2);
  /* A 64-bit division is a long library call, and only a huge window needs it. */
  /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): check_pooling refuses an empty window. */
  return count < 32768 ? (int32_t)rounded / count : (int32_t)(rounded / count);
}

/* The part of a window that lies on the input. Steps are in bytes. */
typedef struct {
  int32_t rows;
  int32_t columns;
  int32_t row_step;
  int32_t column_step;
  int32_t channels;
  rvdla_range range;
  uint32_t reciprocal; /* Just above 2^31 / (rows * columns). */
} pool_window;

/* Up to this many elements, a product with the reciprocal gives their exact mean. */
enum { POOL_LANES = 4, MOST_BY_RECIPROCAL = 255, MOST_IN_A_WORD = 32767 };

RVDLA_SPECIALISED int32_t pool_one(uint32_t type, bool average, const char* corner,
                                   const pool_window* w) {
  int64_t sum = 0;
  int32_t largest = INT16_MIN;
  for (int32_t y = 0; y < w->rows; ++y, corner += w->row_step) {
    int32_t row_sum = 0;
    const char* place = corner;
    for (int32_t x = 0; x < w->columns; ++x, place += w->column_step) {
      const int32_t value = load_element(place, type);
      row_sum += value;
      if (value > largest) largest = value;
    }
    sum += row_sum;
  }
  return average ? mean_of(sum, w->rows * w->columns) : largest;
}

/* The same as mean_of. A division takes 37 cycles. */
RVDLA_SPECIALISED int32_t quick_mean_of(int32_t sum, const pool_window* w) {
  const int32_t count = w->rows * w->columns;
  const int32_t sign = sum >> 31;
  const uint32_t rounded = (uint32_t)((sum ^ sign) - sign + (count >> 1));
  const uint32_t magnitude = count <= MOST_BY_RECIPROCAL
                                 ? (uint32_t)((uint64_t)(2 * rounded) * w->reciprocal >> 32)
                                 : rounded / (uint32_t)count;
  return ((int32_t)magnitude ^ sign) - sign;
}

/* Consecutive channels share the way through the window. */
RVDLA_SPECIALISED void pool_lanes(uint32_t type, bool average, const char* corner,
                                  const pool_window* w, char* result) {
  const int32_t size = size_of_type(type);
  int32_t pooled[POOL_LANES];
  RVDLA_UNROLLED for (int i = 0; i < POOL_LANES; ++i) { pooled[i] = average ? 0 : w->range.min; }
  int32_t rows = w->rows;
  do {
    const char* place = corner;
    int32_t columns = w->columns;
    do {
      int32_t values[POOL_LANES];
      RVDLA_UNROLLED for (int i = 0; i < POOL_LANES; ++i) {
        values[i] = load_element(place + i * size, type);
      }
      RVDLA_UNROLLED for (int i = 0; i < POOL_LANES; ++i) {
        if (average) {
          pooled[i] += values[i];
        } else if (values[i] > pooled[i]) {
          pooled[i] = values[i];
        }
      }
      place += w->column_step;
    } while (--columns != 0);
    corner += w->row_step;
  } while (--rows != 0);
  RVDLA_UNROLLED for (int i = 0; i < POOL_LANES; ++i) {
    const int32_t element = average ? clamped(quick_mean_of(pooled[i], w), w->range)
                                    : smaller_of(pooled[i], w->range.max);
    store_element(result + i * size, element, type);
  }
}

RVDLA_SPECIALISED void pool_pixel(uint32_t type, bool average, const char* corner,
                                  const pool_window* window, char* result) {
  const pool_window w = *window; /* Elements may alias anything, so this keeps it in registers. */
  const int32_t size = size_of_type(type);
  int32_t at = 0;
  if (w.rows * w.columns <= MOST_IN_A_WORD) {
    for (const int32_t end = (w.channels & -POOL_LANES) * size; at != end; at += POOL_LANES * size)
      pool_lanes(type, average, corner + at, &w, result + at);
  }
  for (; at != w.channels * size; at += size)
    store_element(result + at, clamped(pool_one(type, average, corner + at, &w), w.range), type);
}

typedef void pool_function(const char* corner, const pool_window* window, char* result);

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

static rvdla_status pool(uint32_t type, pool_function* pixel, const rvdla_tensor* in,
                         const rvdla_window_config* config, const rvdla_tensor* out) {
  RVDLA_TRY(check_pooling(type, in, config, out));
  const rvdla_window* window = &config->window;
  const int32_t size = size_of_type(type);
  const int32_t input_step = size * in->mem_stride[1];
  const int32_t output_step = size * out->mem_stride[1];
  const int32_t reach = (window->kernel_width - 1) * window->dilation_x;
  pool_window part = {0,
                      0,
                      size * in->mem_stride[0] * window->dilation_y,
                      input_step * window->dilation_x,
                      (int32_t)in->shape[2],
                      config->range,
                      0};
  for (int32_t y = 0; y < (int32_t)out->shape[0]; ++y) {
    const tap_range rows = rows_inside(window, y);
    const char* line = pixel_at(in, rows.position, 0);
    char* result = pixel_at(out, y, 0);
    for (int32_t x = 0; x < (int32_t)out->shape[1]; ++x, result += output_step) {
      tap_range columns = {0, window->kernel_width, x * window->stride_x - window->pad_left};
      if (columns.position < 0 || columns.position + reach >= window->input_width)
        columns = columns_inside(window, x);
      if (rows.count != part.rows || columns.count != part.columns) {
        part.rows = rows.count;
        part.columns = columns.count;
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no window is empty. */
        part.reciprocal = (1U << 31) / (uint32_t)(rows.count * columns.count) + 1;
      }
      pixel(line + columns.position * input_step, &part, result);
    }
  }
  return RVDLA_OK;
}

#define RVDLA_POOLING(name, type, average)                                                 \
  static void name##_pixel(const char* corner, const pool_window* window, char* result) {  \
    pool_pixel(type, average, corner, window, result);                                     \
  }                                                                                        \
  rvdla_status rvdla_krn_##name(const rvdla_tensor* in, const rvdla_window_config* config, \
                                const rvdla_tensor* out) {                                 \
    return pool(type, name##_pixel, in, config, out);                                      \
  }

RVDLA_POOLING(maxpool_nhwc_fx16, RVDLA_TYPE_FX16, false)
RVDLA_POOLING(maxpool_nhwc_sa8, RVDLA_TYPE_SA8, false)
RVDLA_POOLING(avepool_nhwc_fx16, RVDLA_TYPE_FX16, true)
RVDLA_POOLING(avepool_nhwc_sa8, RVDLA_TYPE_SA8, true)
