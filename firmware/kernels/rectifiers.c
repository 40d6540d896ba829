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
} rectifier;

RVDLA_SPECIALISED void rectify_row(uint32_t from, uint32_t to, rvdla_row row,
                                   const rectifier* settings) {
  const rectifier how = *settings;
  for (; row.length != 0; --row.length) {
    int32_t value = load_element(row.data[0], from) - how.zero_point;
    if (value >= 0) {
      value = rescale(value, how.positive);
    } else {
      if (how.has_slopes) value *= load_element(row.data[1], from) - how.slope_zero_point;
      value = rescale(value, how.negative);
    }
    store_element(row.data[2], bounded(value, &how.within), to);
    for (int i = 0; i < RVDLA_ROW_OPERANDS; ++i) row.data[i] += row.step[i];
  }
}

static void rectify_any_row(rvdla_row row, const void* context) {
  const rectifier* how = context;
  if (how->input_type != how->output_type) {
    rectify_row(how->input_type, how->output_type, row, how);
  } else if (how->input_type == RVDLA_TYPE_SA8) {
    rectify_row(RVDLA_TYPE_SA8, RVDLA_TYPE_SA8, row, how);
  } else {
    rectify_row(RVDLA_TYPE_FX16, RVDLA_TYPE_FX16, row, how);
  }
}

/* For when the format stays the same. */
RVDLA_SPECIALISED void clamp_row(uint32_t type, rvdla_row row, rvdla_range range) {
  const rvdla_range all = whole_range(type);
  if (range.min == all.min && range.max == all.max) {
    for (; row.length != 0; --row.length, row.data[0] += row.step[0], row.data[1] += row.step[1]) {
      store_element(row.data[1], load_element(row.data[0], type), type);
    }
  }
  for (; row.length != 0; --row.length, row.data[0] += row.step[0], row.data[1] += row.step[1]) {
    const int32_t value = load_element(row.data[0], type);
    store_element(row.data[1],
                  value < range.min   ? range.min
                  : value > range.max ? range.max
                                      : value,
                  type);
  }
}

static void clamp_row_fx16(rvdla_row row, const void* range) {
  clamp_row(RVDLA_TYPE_FX16, row, *(const rvdla_range*)range);
}
static void clamp_row_sa8(rvdla_row row, const void* range) {
  clamp_row(RVDLA_TYPE_SA8, row, *(const rvdla_range*)range);
}

/* `slopes` may be NULL. */
static rvdla_status rectify(const rvdla_tensor* in, const rvdla_tensor* slopes,
                            rvdla_scale negative, rvdla_range range, const rvdla_tensor* out) {
  const rectifier how = {scale_between(in, out), negative,
                         in->zero_point,         slopes != NULL ? slopes->zero_point : 0,
                         slopes != NULL,         in->element_type,
                         out->element_type,      bounds_of(out, range)};
  const rvdla_tensor* const operands[] = {in, slopes != NULL ? slopes : in, out};
  rvdla_walk(operands, 3, false, rectify_any_row, &how);
  return RVDLA_OK;
}

static rvdla_status convert(uint32_t type, const rvdla_tensor* in, const rvdla_range* range,
                            const rvdla_tensor* out) {
  RVDLA_CHECK(
      is_valid(in, type) && (is_valid(out, RVDLA_TYPE_FX16) || is_valid(out, RVDLA_TYPE_SA8)),
      RVDLA_BAD_TENSOR);
  RVDLA_CHECK(shapes_agree(in, out, true), RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(is_range(range, out->element_type), RVDLA_BAD_CONFIG);
  if (!same_format(in, out)) return rectify(in, NULL, scale_between(in, out), *range, out);
  const rvdla_tensor* const operands[] = {in, out};
  rvdla_walk(operands, 2, false, type == RVDLA_TYPE_SA8 ? clamp_row_sa8 : clamp_row_fx16, range);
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
  const double factor = step_of(in) * config->gain / step_of(out);
  rvdla_scale negative = rvdla_hlp_scale(factor < 0 ? -factor : factor);
  if (factor < 0) negative.multiplier = -negative.multiplier;
  return rectify(in, NULL, negative, whole_range(type), out);
}

static rvdla_status prelu(uint32_t type, const rvdla_tensor* in, const rvdla_tensor* slopes,
                          const rvdla_tensor* out) {
  RVDLA_TRY(check_rectifier(type, in, out));
  RVDLA_CHECK(is_valid(slopes, type), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(shapes_agree(slopes, out, true), RVDLA_SHAPE_MISMATCH);
  return rectify(in, slopes, scale_of_product(in, slopes, out), whole_range(type), out);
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
