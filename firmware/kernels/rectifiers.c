/* The transforms that are straight lines on each side of zero, and conversion. */

#include "kernels/rounding.h"

typedef struct {
  rvdla_scale positive;
  rvdla_scale negative;
  int32_t zero_point;
  int32_t slope_zero_point;
  bool has_slopes; /* As the second operand of a row. */
  uint32_t input_type;
  uint32_t output_type;
  bounds within;
  /* For the quick loops, which nearly all formats allow. */
  quick_scale quick_positive;
  quick_scale quick_negative;
} rectifier;

/* What a rectifier means, for any formats. */
static void rectify_row(rvdla_row row, const void* settings) {
  const rectifier* how = settings;
  const char* end = end_of_row(&row);
  do {
    int32_t value = load_element(row.data[0], how->input_type) - how->zero_point;
    const rvdla_scale scale = value >= 0 ? how->positive : how->negative;
    if (value < 0 && how->has_slopes)
      value *= load_element(row.data[1], how->input_type) - how->slope_zero_point;
    store_element(row.data[2], bounded(rescale(value, scale), &how->within), how->output_type);
    next_element(&row);
  } while (row.data[2] != end);
}

RVDLA_SPECIALISED void rectify_plane(uint32_t from, uint32_t to, bool has_slopes,
                                     const rvdla_plane* plane, const rectifier* how) {
  /* Elements may alias anything, so these copies keep the settings in registers. */
  const quick_scale positive = how->quick_positive;
  const quick_scale negative = how->quick_negative;
  const int32_t zero_point = how->zero_point;
  const int32_t slope_zero_point = how->slope_zero_point;
  const bounds within = how->within;
  for (uint32_t i = 0; i < plane->rows; ++i) {
    rvdla_row row = row_of(plane, i);
    const char* end = end_of_row(&row);
    do {
      int32_t value = load_steps(row.data[0], zero_point, from);
      if (value >= 0) {
        /* The positive scale is never negative, so neither is this product. */
        const quick_scale upward = {positive.left, positive.multiplier, positive.nudge, 0,
                                    positive.right};
        value = rescale_quickly(value, &upward);
      } else if (has_slopes) {
        value *= load_steps(row.data[1], slope_zero_point, from);
        value = rescale_quickly_for(from, value, &negative);
      } else {
        value = rescale_quickly(value, &negative);
      }
      store_bounded(row.data[2], value, &within, to);
      next_element(&row);
    } while (row.data[2] != end);
  }
}

#define RVDLA_RECTIFY_PLANE(name, from, to, has_slopes)                             \
  static void name(const rvdla_plane* plane, const void* settings) {                \
    rectify_plane(RVDLA_TYPE_##from, RVDLA_TYPE_##to, has_slopes, plane, settings); \
  }

RVDLA_RECTIFY_PLANE(rectify_fx16, FX16, FX16, false)
RVDLA_RECTIFY_PLANE(rectify_fx16_to_sa8, FX16, SA8, false)
RVDLA_RECTIFY_PLANE(rectify_fx16_by_slopes, FX16, FX16, true)
RVDLA_RECTIFY_PLANE(rectify_sa8, SA8, SA8, false)
RVDLA_RECTIFY_PLANE(rectify_sa8_to_fx16, SA8, FX16, false)
RVDLA_RECTIFY_PLANE(rectify_sa8_by_slopes, SA8, SA8, true)

/* Returns NULL if the scales are too large for a quick loop. */
static rvdla_plane_function quicken_rectifier(rectifier* how) {
  const uint32_t type = how->input_type;
  const bool narrow = type == RVDLA_TYPE_SA8;
  if (!quicken(how->positive, magnitude_bits(type), &how->quick_positive)) return NULL;
  if (how->has_slopes) {
    if (!quicken_for(type, how->negative, 16, &how->quick_negative)) return NULL;
    return narrow ? rectify_sa8_by_slopes : rectify_fx16_by_slopes;
  }
  if (!quicken(how->negative, magnitude_bits(type), &how->quick_negative)) return NULL;
  if (how->output_type == type) return narrow ? rectify_sa8 : rectify_fx16;
  return narrow ? rectify_sa8_to_fx16 : rectify_fx16_to_sa8;
}

/* `slopes` may be NULL. So may `negative`, if both sides of zero have the same scale. */
static rvdla_status rectify(const rvdla_tensor* in, const rvdla_tensor* slopes,
                            const rvdla_scale* negative, rvdla_range range,
                            const rvdla_tensor* out) {
  rectifier how;
  how.positive = scale_between(in, out);
  how.negative = negative != NULL ? *negative : how.positive;
  how.zero_point = in->zero_point;
  how.has_slopes = slopes != NULL;
  how.slope_zero_point = slopes != NULL ? slopes->zero_point : 0;
  how.input_type = in->element_type;
  how.output_type = out->element_type;
  how.within = bounds_of(out, range);
  const rvdla_tensor* const operands[] = {in, slopes != NULL ? slopes : in, out};
  const rvdla_plane_function quick_planes = quicken_rectifier(&how);
  if (quick_planes != NULL) {
    rvdla_walk_planes(operands, 3, quick_planes, &how);
  } else {
    rvdla_walk(operands, 3, false, rectify_row, &how);
  }
  return RVDLA_OK;
}

/* For when the format stays the same. */
RVDLA_SPECIALISED void clamp_plane(uint32_t type, const rvdla_plane* plane, rvdla_range range) {
  for (uint32_t i = 0; i < plane->rows; ++i) {
    rvdla_row row = row_of(plane, i);
    const char* end = end_of_row(&row);
    do {
      const int32_t element = load_element(row.data[0], type);
      row.data[0] += row.step[0]; /* Between the load and its use, this costs nothing. */
      store_element(row.data[2], clamped(element, range), type);
      row.data[2] += row.step[2];
    } while (row.data[2] != end);
  }
}

static void clamp_fx16(const rvdla_plane* plane, const void* range) {
  clamp_plane(RVDLA_TYPE_FX16, plane, *(const rvdla_range*)range);
}
static void clamp_sa8(const rvdla_plane* plane, const void* range) {
  clamp_plane(RVDLA_TYPE_SA8, plane, *(const rvdla_range*)range);
}

static rvdla_status convert(uint32_t type, const rvdla_tensor* in, const rvdla_range* range,
                            const rvdla_tensor* out) {
  RVDLA_CHECK(
      is_valid(in, type) && (is_valid(out, RVDLA_TYPE_FX16) || is_valid(out, RVDLA_TYPE_SA8)),
      RVDLA_BAD_TENSOR);
  RVDLA_CHECK(shapes_agree(in, out, true), RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(is_range(range, out->element_type), RVDLA_BAD_CONFIG);
  if (!same_format(in, out)) return rectify(in, NULL, NULL, *range, out);
  const rvdla_range all = whole_range(type);
  if (range->min == all.min && range->max == all.max) {
    rvdla_copy(in, out);
  } else {
    const rvdla_tensor* const operands[] = {in, out};
    rvdla_walk_planes(operands, 2, type == RVDLA_TYPE_SA8 ? clamp_sa8 : clamp_fx16, range);
  }
  return RVDLA_OK;
}

static rvdla_status check_rectifier(uint32_t type, const rvdla_tensor* in,
                                    const rvdla_tensor* out) {
  RVDLA_CHECK(is_valid(in, type) && is_valid(out, type), RVDLA_BAD_TENSOR);
  return shapes_agree(in, out, false) ? RVDLA_OK : RVDLA_SHAPE_MISMATCH;
}

static rvdla_status relu(uint32_t type, bool up_to_six, const rvdla_tensor* in,
                         const rvdla_tensor* out) {
  RVDLA_TRY(check_rectifier(type, in, out));
  rvdla_range range = {(int16_t)out->zero_point, whole_range(type).max};
  if (up_to_six) {
    const double six = 6 / step_of(out) + 0.5;
    if (six < range.max - range.min) range.max = (int16_t)(range.min + (int32_t)six);
  }
  return convert(type, in, &range, out);
}

static rvdla_status leaky_relu(uint32_t type, const rvdla_tensor* in,
                               const rvdla_gain_config* config, const rvdla_tensor* out) {
  RVDLA_TRY(check_rectifier(type, in, out));
  RVDLA_CHECK(config != NULL && __builtin_isfinite(config->gain), RVDLA_BAD_CONFIG);
  rvdla_scale negative =
      rvdla_scale_of_ratio(float_step_of(in), config->gain, float_step_of(out), 0);
  if (__builtin_signbit(config->gain)) negative.multiplier = -negative.multiplier;
  return rectify(in, NULL, &negative, whole_range(type), out);
}

static rvdla_status prelu(uint32_t type, const rvdla_tensor* in, const rvdla_tensor* slopes,
                          const rvdla_tensor* out) {
  RVDLA_TRY(check_rectifier(type, in, out));
  RVDLA_CHECK(is_valid(slopes, type), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(shapes_agree(slopes, out, true), RVDLA_SHAPE_MISMATCH);
  const rvdla_scale negative = scale_of_product(in, slopes, out);
  return rectify(in, slopes, &negative, whole_range(type), out);
}

#define RVDLA_RECTIFIERS(format, type)                                                      \
  rvdla_status rvdla_krn_convert_##format(const rvdla_tensor* in, const rvdla_range* range, \
                                          const rvdla_tensor* out) {                        \
    return convert(type, in, range, out);                                                   \
  }                                                                                         \
  rvdla_status rvdla_krn_relu_##format(const rvdla_tensor* in, const rvdla_tensor* out) {   \
    return relu(type, false, in, out);                                                      \
  }                                                                                         \
  rvdla_status rvdla_krn_relu6_##format(const rvdla_tensor* in, const rvdla_tensor* out) {  \
    return relu(type, true, in, out);                                                       \
  }                                                                                         \
  rvdla_status rvdla_krn_leaky_relu_##format(                                               \
      const rvdla_tensor* in, const rvdla_gain_config* config, const rvdla_tensor* out) {   \
    return leaky_relu(type, in, config, out);                                               \
  }                                                                                         \
  rvdla_status rvdla_krn_prelu_##format(const rvdla_tensor* in, const rvdla_tensor* slopes, \
                                        const rvdla_tensor* out) {                          \
    return prelu(type, in, slopes, out);                                                    \
  }

RVDLA_RECTIFIERS(fx16, RVDLA_TYPE_FX16)
RVDLA_RECTIFIERS(sa8, RVDLA_TYPE_SA8)
