/* Sums, products and extremes of two tensors, either of which may be broadcast. */

#include "kernels/rounding.h"

typedef enum { ELTWISE_add, ELTWISE_sub, ELTWISE_mul, ELTWISE_min, ELTWISE_max } eltwise_kind;

typedef struct {
  eltwise_kind kind;
  uint32_t type;
  rvdla_scale scales[RVDLA_ROW_OPERANDS];
  int32_t zero_points[2];
  bounds within;
  /* For the quick loops, which nearly all formats allow. */
  quick_scale quick[RVDLA_ROW_OPERANDS];
  int32_t factors[2]; /* Of a sum's terms, with their signs. */
} eltwise_settings;

RVDLA_SPECIALISED int32_t headroom_of(uint32_t type) {
  return type == RVDLA_TYPE_SA8 ? RVDLA_HEADROOM_SA8 : RVDLA_HEADROOM_FX16;
}

RVDLA_SHARED int32_t rescale_any(int32_t value, const rvdla_scale* scale) {
  return rescale(value, *scale);
}

/* What each operation means, for any formats. */
static int32_t combine(const eltwise_settings* how, int32_t a, int32_t b) {
  if (how->kind == ELTWISE_mul) return rescale_any(a * b, &how->scales[2]);
  const bool sums = how->kind == ELTWISE_add || how->kind == ELTWISE_sub;
  const int32_t headroom = sums ? 1 << headroom_of(how->type) : 1;
  a = rescale_any(a * headroom, &how->scales[0]);
  b = rescale_any(b * headroom, &how->scales[1]);
  if (sums) return rescale_any(how->kind == ELTWISE_add ? a + b : a - b, &how->scales[2]);
  return (a < b) == (how->kind == ELTWISE_min) ? a : b;
}

static void combine_row(rvdla_row row, const void* settings) {
  const eltwise_settings* how = settings;
  const char* end = end_of_row(&row);
  do {
    const int32_t a = load_element(row.data[0], how->type) - how->zero_points[0];
    const int32_t b = load_element(row.data[1], how->type) - how->zero_points[1];
    store_element(row.data[2], bounded(combine(how, a, b), &how->within), how->type);
    next_element(&row);
  } while (row.data[2] != end);
}

/* ELTWISE_add stands for a difference too. */
RVDLA_SPECIALISED void combine_plane(eltwise_kind kind, uint32_t type, const rvdla_plane* plane,
                                     const eltwise_settings* how) {
  /* Elements may alias anything, so these copies keep the settings in registers. */
  const quick_scale quick[] = {how->quick[0], how->quick[1], how->quick[2]};
  const int32_t zero_points[] = {how->zero_points[0], how->zero_points[1]};
  const int32_t factors[] = {how->factors[0], how->factors[1]};
  const bounds within = how->within;
  for (uint32_t i = 0; i < plane->rows; ++i) {
    rvdla_row row = row_of(plane, i);
    const char* end = end_of_row(&row);
    do {
      int32_t a = load_steps(row.data[0], zero_points[0], type);
      int32_t b = load_steps(row.data[1], zero_points[1], type);
      int32_t result = 0;
      if (kind == ELTWISE_mul) {
        result = rescale_quickly_for(type, a * b, &quick[2]);
      } else if (kind == ELTWISE_add) {
        if (type == RVDLA_TYPE_SA8) b = rescale_quickly(b, &quick[1]);
        result = rescale_quickly_for(type, a * factors[0] + b * factors[1], &quick[2]);
      } else {
        a = rescale_quickly(a, &quick[0]);
        b = rescale_quickly(b, &quick[1]);
        result = (a < b) == (kind == ELTWISE_min) ? a : b;
      }
      store_bounded(row.data[2], result, &within, type);
      next_element(&row);
    } while (row.data[2] != end);
  }
}

/* For a second operand that stays the same along each row. */
RVDLA_SPECIALISED void scale_plane(uint32_t type, const rvdla_plane* plane,
                                   const eltwise_settings* how) {
  quick_scale quick = how->quick[2];
  const int32_t lift = 1 << quick.left; /* The factor takes this shift for its whole row. */
  quick.left = 0;
  const int32_t zero_point = how->zero_points[0];
  const bounds within = how->within;
  for (uint32_t i = 0; i < plane->rows; ++i) {
    rvdla_row row = row_of(plane, i);
    const int32_t factor = lift * load_steps(row.data[1], how->zero_points[1], type);
    const char* end = end_of_row(&row);
    do {
      const int32_t product = load_steps(row.data[0], zero_point, type) * factor;
      store_bounded(row.data[2], rescale_quickly_for(type, product, &quick), &within, type);
      next_element(&row);
    } while (row.data[2] != end);
  }
}

/* A row of scale_plane() must be this long to pay for its set-up. */
enum { SHORTEST_SCALED_ROW = 8 };

RVDLA_SPECIALISED void multiply_plane(uint32_t type, const rvdla_plane* plane,
                                      const eltwise_settings* how) {
  const rvdla_row* row = &plane->first;
  const rvdla_plane columns = {{{row->data[0], row->data[1], row->data[2]},
                                {plane->row_step[0], plane->row_step[1], plane->row_step[2]},
                                plane->rows},
                               {row->step[0], row->step[1], row->step[2]},
                               row->length};
  if (plane->row_step[1] == 0 && plane->rows >= SHORTEST_SCALED_ROW && row->step[1] != 0)
    plane = &columns;
  if (plane->first.step[1] == 0) {
    scale_plane(type, plane, how);
  } else {
    combine_plane(ELTWISE_mul, type, plane, how);
  }
}

static void mul_plane_fx16(const rvdla_plane* plane, const void* settings) {
  multiply_plane(RVDLA_TYPE_FX16, plane, settings);
}
static void mul_plane_sa8(const rvdla_plane* plane, const void* settings) {
  multiply_plane(RVDLA_TYPE_SA8, plane, settings);
}

static void swap_inputs(const rvdla_tensor** operands) {
  const rvdla_tensor* first = operands[0];
  operands[0] = operands[1];
  operands[1] = first;
}

/* Both operands are brought to the coarser one's step or, in sa8, to twice that. */
static void scale_sum(const rvdla_tensor* a, const rvdla_tensor* b, bool b_is_coarser,
                      const rvdla_tensor* out, rvdla_scale* scales) {
  const rvdla_tensor* coarser = b_is_coarser ? b : a;
  if (out->element_type == RVDLA_TYPE_FX16) {
    const int32_t common = coarser->fractional_bits;
    scales[0] = power_of_two(common - a->fractional_bits);
    scales[1] = power_of_two(common - b->fractional_bits);
    scales[2] = power_of_two(out->fractional_bits - common - RVDLA_HEADROOM_FX16);
    return;
  }
  const rvdla_tensor* finer = b_is_coarser ? a : b;
  scales[b_is_coarser] = (rvdla_scale){1 << 30, 0};
  scales[!b_is_coarser] = rvdla_scale_of_ratio(finer->scale, 1, coarser->scale, -1);
  scales[2] = rvdla_scale_of_ratio(coarser->scale, 1, out->scale, 1 - RVDLA_HEADROOM_SA8);
}

/* The coarser operand of a sum needs no rounding, and the quick loop takes it first. In fx16 the
 * other needs none either, if the headroom covers the difference. */
static bool quicken_sum(eltwise_settings* how, bool second_is_coarser,
                        const rvdla_tensor** operands) {
  const rvdla_scale finer = how->scales[!second_is_coarser];
  if (!quicken_for(how->type, how->scales[2], RVDLA_HEADROOM_SA8 + 8, &how->quick[2])) return false;
  if (how->type == RVDLA_TYPE_SA8) {
    quicken(finer, RVDLA_HEADROOM_SA8 + 8, &how->quick[1]);
    how->quick[1].left += RVDLA_HEADROOM_SA8;
    how->factors[0] = 1 << (RVDLA_HEADROOM_SA8 - 1);
    how->factors[1] = 1;
  } else {
    if (finer.multiplier == 0 || finer.exponent < -headroom_of(how->type)) return false;
    how->factors[0] = 1 << RVDLA_HEADROOM_FX16;
    how->factors[1] = 1 << (RVDLA_HEADROOM_FX16 + finer.exponent);
  }
  if (how->kind == ELTWISE_sub) how->factors[!second_is_coarser] *= -1;
  if (second_is_coarser) swap_inputs(operands);
  return true;
}

static rvdla_status eltwise(eltwise_kind kind, uint32_t type, rvdla_plane_function quick_planes,
                            const rvdla_tensor* first, const rvdla_tensor* second,
                            const rvdla_range* range, const rvdla_tensor* out) {
  RVDLA_CHECK(is_valid(first, type) && is_valid(second, type) && is_valid(out, type),
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(shapes_agree(first, out, true) && shapes_agree(second, out, true),
              RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(is_range(range, type), RVDLA_BAD_CONFIG);
  const rvdla_tensor* operands[] = {first, second, out};
  eltwise_settings how; /* Each kind sets what it reads. Clearing it all would take long. */
  how.kind = kind;
  how.type = type;
  how.within = bounds_of(out, *range);
  bool quick = false;
  if (kind == ELTWISE_mul) {
    how.scales[2] = scale_of_product(first, second, out);
    quick = quicken_for(type, how.scales[2], 16, &how.quick[2]);
    if (!shapes_agree(first, out, false))
      swap_inputs(operands); /* What is broadcast goes second. */
  } else if (kind == ELTWISE_add || kind == ELTWISE_sub) {
    const bool second_is_coarser = float_step_of(second) > float_step_of(first);
    scale_sum(first, second, second_is_coarser, out, how.scales);
    quick = quicken_sum(&how, second_is_coarser, operands);
  } else {
    how.scales[0] = scale_between(first, out);
    how.scales[1] = scale_between(second, out);
    quick = quicken(how.scales[0], magnitude_bits(type), &how.quick[0]) &&
            quicken(how.scales[1], magnitude_bits(type), &how.quick[1]);
  }
  how.zero_points[0] = operands[0]->zero_point;
  how.zero_points[1] = operands[1]->zero_point;
  if (quick) {
    rvdla_walk_planes(operands, 3, quick_planes, &how);
  } else {
    rvdla_walk(operands, 3, false, combine_row, &how);
  }
  return RVDLA_OK;
}

#define RVDLA_ELTWISE_PLANES(kind)                                                \
  static void kind##_plane_fx16(const rvdla_plane* plane, const void* settings) { \
    combine_plane(ELTWISE_##kind, RVDLA_TYPE_FX16, plane, settings);              \
  }                                                                               \
  static void kind##_plane_sa8(const rvdla_plane* plane, const void* settings) {  \
    combine_plane(ELTWISE_##kind, RVDLA_TYPE_SA8, plane, settings);               \
  }

RVDLA_ELTWISE_PLANES(add)
RVDLA_ELTWISE_PLANES(min)
RVDLA_ELTWISE_PLANES(max)

#define RVDLA_ELTWISE_IN(kind, loop, format, type)                                          \
  rvdla_status rvdla_krn_eltwise_##kind##_##format(                                         \
      const rvdla_tensor* first, const rvdla_tensor* second, const rvdla_range* range,      \
      const rvdla_tensor* out) {                                                            \
    return eltwise(ELTWISE_##kind, type, loop##_plane_##format, first, second, range, out); \
  }
#define RVDLA_ELTWISE(kind, loop)                     \
  RVDLA_ELTWISE_IN(kind, loop, fx16, RVDLA_TYPE_FX16) \
  RVDLA_ELTWISE_IN(kind, loop, sa8, RVDLA_TYPE_SA8)

RVDLA_ELTWISE(add, add)
RVDLA_ELTWISE(sub, add)
RVDLA_ELTWISE(mul, mul)
RVDLA_ELTWISE(min, min)
RVDLA_ELTWISE(max, max)
