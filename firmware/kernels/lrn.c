#include "kernels/rounding.h"
#include "kernels/window.h"

enum { LRN_ARGUMENT_BITS = 24, LRN_SEGMENT_BITS = 4 };

static int32_t lrn_factor(uint64_t sum, const rvdla_lrn* lrn, const int32_t* coefficients) {
  const uint32_t one = 1U << LRN_ARGUMENT_BITS;
  int32_t octave = 0;
  if (lrn->segmented) {
    for (uint64_t rest = sum >> lrn->argument_shift; rest != 0; rest >>= 1) ++octave;
  }
  const int32_t shift = lrn->argument_shift + (octave > 0 ? octave - 1 : 0) - LRN_ARGUMENT_BITS;
  uint32_t argument = (uint32_t)(shift < 0 ? sum << -shift : sum >> shift) % (2 * one);
  uint32_t index = 0;
  if (lrn->segmented) {
    index = 2 * (((uint32_t)octave << LRN_SEGMENT_BITS) +
                 (argument % one >> (LRN_ARGUMENT_BITS - LRN_SEGMENT_BITS)));
    argument = (argument << LRN_SEGMENT_BITS) % one;
  }
  int32_t factor = 0;
  for (const uint32_t last = index + lrn->degree; index <= last; ++index) {
    factor = (int32_t)(((int64_t)factor * (int32_t)argument >> LRN_ARGUMENT_BITS) +
                       (index < lrn->coefficients ? coefficients[index] : 0));
  }
  return factor;
}

/* Of one channel, over the part of a window that lies on the input. */
static uint64_t lrn_squares(const rvdla_tensor* in, tap_range rows, tap_range columns,
                            int32_t channel) {
  if (channel < 0 || channel >= (int32_t)in->shape[2]) return 0;
  const int16_t* line = (const int16_t*)pixel_at(in, rows.position, columns.position) + channel;
  uint64_t sum = 0;
  for (int32_t y = 0; y < rows.count; ++y, line += in->mem_stride[0]) {
    for (int32_t x = 0; x < columns.count; ++x) {
      const int32_t value = line[x * in->mem_stride[1]];
      sum += (uint32_t)(value * value);
    }
  }
  return sum;
}

static bool is_lrn(const rvdla_lrn* lrn, const rvdla_window* w) {
  return lrn->span != 0 && (uint64_t)w->kernel_height * w->kernel_width * lrn->span <= UINT16_MAX &&
         lrn->degree != 0 && lrn->segmented <= 1 &&
         lrn->degree <= (lrn->segmented ? 1 : RVDLA_DLA_MAX_DEGREE) && lrn->argument_shift <= 47 &&
         lrn->result_shift <= 47 && w->stride_y == 1 && w->stride_x == 1 && w->dilation_y == 1 &&
         w->dilation_x == 1 && w->pad_top == (w->kernel_height - 1) / 2 &&
         w->pad_left == (w->kernel_width - 1) / 2;
}

rvdla_status rvdla_krn_lrn_nhwc_fx16(const rvdla_tensor* in, const rvdla_tensor* coefficients,
                                     const rvdla_lrn_config* config, const rvdla_tensor* out) {
  RVDLA_CHECK(config != NULL && is_lrn(&config->lrn, &config->window) &&
                  is_range(&config->range, RVDLA_TYPE_FX16),
              RVDLA_BAD_CONFIG);
  RVDLA_TRY(check_window(in, &config->window, out, RVDLA_TYPE_FX16));
  RVDLA_CHECK(is_tensor(coefficients, 1, RVDLA_TYPE_INT32), RVDLA_BAD_TENSOR);
  const rvdla_lrn* lrn = &config->lrn;
  RVDLA_CHECK(shapes_agree(in, out, false) && coefficients->shape[0] == lrn->coefficients,
              RVDLA_SHAPE_MISMATCH);
  const bounds within = bounds_of(out, config->range);
  const int32_t before = (lrn->span - 1) / 2;
  const int32_t after = lrn->span / 2;

  for (int32_t y = 0; y < (int32_t)out->shape[0]; ++y) {
    const tap_range rows = rows_inside(&config->window, y);
    for (int32_t x = 0; x < (int32_t)out->shape[1]; ++x) {
      const tap_range columns = columns_inside(&config->window, x);
      const int16_t* own = (const int16_t*)pixel_at(in, y, x);
      int16_t* result = (int16_t*)pixel_at(out, y, x);
      uint64_t sum = 0;
      for (int32_t c = 0; c < after; ++c) sum += lrn_squares(in, rows, columns, c);
      for (int32_t c = 0; c < (int32_t)out->shape[2]; ++c) {
        sum += lrn_squares(in, rows, columns, c + after);
        const bool limited = sum > lrn->limit;
        const int64_t factor = lrn_factor(limited ? lrn->limit : sum, lrn, coefficients->data);
        const uint32_t saturations = rvdla_saturations;
        result[c] = (int16_t)bounded(shift_wide(factor * own[c], lrn->result_shift), &within);
        if (limited) rvdla_saturations = saturations + 1;
        sum = lrn->span == 1 ? 0 : sum - lrn_squares(in, rows, columns, c - before);
      }
    }
  }
  return RVDLA_OK;
}
