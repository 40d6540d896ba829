#include "kernels/rounding.h"

typedef enum { ELTWISE_add, ELTWISE_sub, ELTWISE_mul, ELTWISE_min, ELTWISE_max } eltwise_kind;

typedef struct {
  rvdla_scale scales[RVDLA_ROW_OPERANDS];
  int32_t zero_points[2];
  bounds within;
} eltwise_settings;

RVDLA_SPECIALISED int32_t headroom_of(uint32_t type) {
  return type == RVDLA_TYPE_SA8 ? RVDLA_HEADROOM_SA8 : RVDLA_HEADROOM_FX16;
}

RVDLA_SPECIALISED void eltwise_row(eltwise_kind kind, uint32_t type, rvdla_row row,
                                   const eltwise_settings* settings) {
  const eltwise_settings how = *settings;
  for (; row.length != 0; --row.length) {
    int32_t a = load_element(row.data[0], type) - how.zero_points[0];
    int32_t b = load_element(row.data[1], type) - how.zero_points[1];
    int32_t result = 0;
    if (kind == ELTWISE_mul) {
      result = rescale(a * b, how.scales[2]);
    } else if (kind == ELTWISE_add || kind == ELTWISE_sub) {
      a = rescale(a * (1 << headroom_of(type)), how.scales[0]);
      b = rescale(b * (1 << headroom_of(type)), how.scales[1]);
      result = rescale(kind == ELTWISE_add ? a + b : a - b, how.scales[2]);
    } else {
      a = rescale(a, how.scales[0]);
      b = rescale(b, how.scales[1]);
      result = (a < b) == (kind == ELTWISE_min) ? a : b;
    }
    store_element(row.data[2], bounded(result, &how.within), type);
    row.data[0] += row.step[0];
    row.data[1] += row.step[1];
    row.data[2] += row.step[2];
  }
}

/* Both operands are brought to the coarser one's step or, in sa8, to twice that. */
static void scale_sum(const rvdla_tensor* a, const rvdla_tensor* b, const rvdla_tensor* out,
                      rvdla_scale* scales) {
  if (out->element_type == RVDLA_TYPE_FX16) {
    const int32_t common =
        a->fractional_bits < b->fractional_bits ? a->fractional_bits : b->fractional_bits;
    scales[0] = power_of_two(common - a->fractional_bits);
    scales[1] = power_of_two(common - b->fractional_bits);
    scales[2] = power_of_two(out->fractional_bits - common - headroom_of(RVDLA_TYPE_FX16));
    return;
  }
  const double common = 2.0 * (a->scale > b->scale ? a->scale : b->scale);
  scales[0] = rvdla_hlp_scale(a->scale / common);
  scales[1] = rvdla_hlp_scale(b->scale / common);
  scales[2] = rvdla_hlp_scale(common / out->scale / (1 << RVDLA_HEADROOM_SA8));
}

static rvdla_status eltwise(eltwise_kind kind, uint32_t type, rvdla_row_function rows,
                            const rvdla_tensor* first, const rvdla_tensor* second,
                            const rvdla_range* range, const rvdla_tensor* out) {
  RVDLA_CHECK(is_valid(first, type) && is_valid(second, type) && is_valid(out, type),
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(shapes_agree(first, out, true) && shapes_agree(second, out, true),
              RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(is_range(range, type), RVDLA_BAD_CONFIG);
  eltwise_settings how = {.zero_points = {first->zero_point, second->zero_point},
                          .within = bounds_of(out, *range)};
  if (kind == ELTWISE_mul) {
    how.scales[2] = scale_of_product(first, second, out);
  } else if (kind == ELTWISE_add || kind == ELTWISE_sub) {
    scale_sum(first, second, out, how.scales);
  } else {
    how.scales[0] = scale_between(first, out);
    how.scales[1] = scale_between(second, out);
  }
  const rvdla_tensor* const operands[] = {first, second, out};
  rvdla_walk(operands, 3, false, rows, &how);
  return RVDLA_OK;
}

#define RVDLA_ELTWISE_IN(kind, format, type)                                              \
  static void kind##_row_##format(rvdla_row row, const void* settings) {                  \
    eltwise_row(ELTWISE_##kind, type, row, settings);                                     \
  }                                                                                       \
  rvdla_status rvdla_krn_eltwise_##kind##_##format(                                       \
      const rvdla_tensor* first, const rvdla_tensor* second, const rvdla_range* range,    \
      const rvdla_tensor* out) {                                                          \
    return eltwise(ELTWISE_##kind, type, kind##_row_##format, first, second, range, out); \
  }
#define RVDLA_ELTWISE(kind) \
  RVDLA_ELTWISE_IN(kind, fx16, RVDLA_TYPE_FX16) RVDLA_ELTWISE_IN(kind, sa8, RVDLA_TYPE_SA8)

RVDLA_ELTWISE(add)
RVDLA_ELTWISE(sub)
RVDLA_ELTWISE(mul)
RVDLA_ELTWISE(min)
RVDLA_ELTWISE(max)
