/* Curves that interpolate in a table, and the functions of a row that end in a division. */

#include "kernels/steps.h"
#include "kernels/unit_math.h"

/* The knots are 128 elements apart, from -32768 to 32768. */
static int32_t between_knots(const int16_t* knots, int32_t element) {
  const int16_t* below = knots + 256 + (element >> 7);
  const int32_t rise = (int16_t)(below[1] - below[0]);
  return (int16_t)(below[0] + ((rise * (element & 127) + 64) >> 7));
}

/* The sigmoid of position / (24 * 2^bits), with 16 + bits fractional bits. */
static int32_t sigmoid_at(const uint16_t* knots, uint32_t position, int32_t bits) {
  const uint16_t* below = knots + (position >> bits);
  return (below[0] << bits) + (int32_t)(position & ((1U << bits) - 1)) * (below[1] - below[0]);
}

static int32_t knotted_sigmoid(const uint16_t* knots, int32_t argument) {
  const uint32_t size = argument < 0 ? -(uint32_t)argument : (uint32_t)argument;
  const int32_t upper = size >> 9 >= 255 ? INT16_MAX << 10 : sigmoid_at(knots, size, 9);
  return argument >= 0 ? (upper + 512) >> 10 : ((1 << 25) - upper + 511) >> 10;
}

/* tanh(x) is 2 sigmoid(2 x) - 1. */
static int32_t knotted_tanh(const uint16_t* knots, int32_t argument) {
  const uint32_t size = argument < 0 ? -(uint32_t)argument : (uint32_t)argument;
  const int32_t upper =
      (size >> 8 >= 255 ? UINT16_MAX << 8 : sigmoid_at(knots, size, 8)) - (1 << 23);
  return argument >= 0 ? (upper + 128) >> 8 : (127 - upper) >> 8;
}

rvdla_status rvdla_krn_curve_sa16(const rvdla_tensor* in, const rvdla_tensor* knots,
                                  const rvdla_curve_config* config, const rvdla_tensor* out) {
  RVDLA_CHECK(is_packed(in, RVDLA_TYPE_SA16) && is_packed(knots, RVDLA_TYPE_SA16) &&
                  is_packed(out, RVDLA_TYPE_SA16),
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(config != NULL && config->curve - 1 < RVDLA_CURVE_TANH && config->shift < 32,
              RVDLA_BAD_CONFIG);
  RVDLA_CHECK(shapes_agree(in, out, false) && rvdla_hlp_elements(knots) == RVDLA_CURVE_KNOTS,
              RVDLA_SHAPE_MISMATCH);
  const int16_t* x = in->data;
  int16_t* y = out->data;
  for (const int16_t* end = x + rvdla_hlp_elements(in); x != end; ++x, ++y) {
    const int32_t argument = shift_wide((int64_t)*x * config->multiplier, (int32_t)config->shift);
    *y = (int16_t)(config->curve == RVDLA_CURVE_SIGMOID ? knotted_sigmoid(knots->data, argument)
                                                        : knotted_tanh(knots->data, argument));
  }
  return RVDLA_OK;
}

static bool is_argument_scale(const rvdla_scale* scale) {
  return scale != NULL && is_scale(scale) && scale->multiplier >= 0;
}

static int32_t largest_byte(const int8_t* x, uint32_t length) {
  int32_t largest = INT8_MIN;
  for (uint32_t i = 0; i < length; ++i) largest = x[i] > largest ? x[i] : largest;
  return largest;
}

/* With 19 fractional bits. */
static uint32_t sum_of_powers(const int8_t* x, uint32_t length, int32_t largest,
                              rvdla_scale to_argument) {
  uint32_t sum = 0;
  for (uint32_t i = 0; i < length; ++i)
    sum += (uint32_t)shift_right(unit_exp(rescale(x[i] - largest, to_argument)), 12);
  return sum;
}

/* As the softmax to sa8, with 8 more bits of each result. */
static void softmax_of_bytes(const int8_t* x, uint32_t length, rvdla_scale to_argument,
                             int16_t* y) {
  const int32_t largest = largest_byte(x, length);
  const uint32_t sum = sum_of_powers(x, length, largest, to_argument);
  const int32_t room = leading_zeros(sum);
  const int32_t inverse = unit_reciprocal((int32_t)(sum << room & INT32_MAX));
  for (uint32_t i = 0; i < length; ++i) {
    const int32_t share = multiply_q31(inverse, unit_exp(rescale(x[i] - largest, to_argument)));
    y[i] = (int16_t)saturate_16(shift_right(share, 27 - room) + INT16_MIN);
  }
}

/* The knots are those of exp from -10 to 0, and then of 1 / (1 + x) from 0 to 1. */
static void softmax_of_halves(const int16_t* x, uint32_t length, rvdla_scale to_argument,
                              const int16_t* knots, int16_t* y) {
  int32_t largest = INT16_MIN;
  for (uint32_t i = 0; i < length; ++i) largest = x[i] > largest ? x[i] : largest;
  uint32_t sum = 0;
  for (uint32_t i = 0; i < length; ++i) {
    const int32_t argument = limited(rescale(x[i] - largest, to_argument), -UINT16_MAX, 0);
    y[i] = (int16_t)between_knots(knots, argument + INT16_MAX);
    sum += (uint32_t)y[i];
  }
  const int32_t room = leading_zeros(sum != 0 ? sum : 1);
  const int32_t scaled_sum = shift_wide((int64_t)sum << room, 15);
  const int32_t inverse =
      between_knots(knots + RVDLA_TABLE_ENTRIES_16, saturate_16(scaled_sum - (3 << 15)));
  for (uint32_t i = 0; i < length; ++i)
    y[i] = (int16_t)limited(shift_wide(y[i] * inverse, 31 - room), 0, INT16_MAX);
}

rvdla_status rvdla_krn_wide_softmax(const rvdla_tensor* in, const rvdla_tensor* knots,
                                    const rvdla_scale* to_argument, const rvdla_tensor* out) {
  RVDLA_CHECK(is_packed_sa8_or_sa16(in) && is_packed(knots, RVDLA_TYPE_SA16) &&
                  is_packed(out, RVDLA_TYPE_SA16),
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(is_argument_scale(to_argument), RVDLA_BAD_CONFIG);
  const bool narrow = in->element_type == RVDLA_TYPE_SA8;
  const uint32_t length = in->shape[3];
  const bool fits = narrow ? length <= RVDLA_WIDE_SOFTMAX_MAX_SA8_ROW
                           : rvdla_hlp_elements(knots) == 2 * RVDLA_TABLE_ENTRIES_16;
  RVDLA_CHECK(shapes_agree(in, out, false) && fits, RVDLA_SHAPE_MISMATCH);
  for (uint32_t at = 0; at < rvdla_hlp_elements(in); at += length) {
    int16_t* y = (int16_t*)out->data + at;
    if (narrow) {
      softmax_of_bytes((const int8_t*)in->data + at, length, *to_argument, y);
    } else {
      softmax_of_halves((const int16_t*)in->data + at, length, *to_argument, knots->data, y);
    }
  }
  return RVDLA_OK;
}

/* The logarithm, with 26 fractional bits, of a sum of 1 or more that has 19. The sum is a power of
 * the root of 2 times a number r near 2^(-1/4), and a ratio of polynomials gives the rest. */
static int32_t logarithm_of_sum(int32_t sum) {
  enum { POWER_BITS = 25, QUARTER = 1 << (POWER_BITS - 2) };
  const int32_t root_of_half = 1518500250;
  const int32_t fourth_root_of_half = 1805811301;
  const int32_t log_of_two = 1488522236;
  const int32_t room = leading_zeros((uint32_t)sum) - 1;
  const int32_t other_room = leading_zeros((uint32_t)multiply_q31(sum, root_of_half)) - 1;
  const int32_t by_odd_power = shift_left(multiply_q31(shift_left(sum, room), root_of_half), 1);
  const int32_t by_even_power = shift_left(sum, other_room);
  const int32_t odd_power = (11 - room) * (1 << POWER_BITS) + QUARTER;
  const int32_t even_power = (12 - other_room) * (1 << POWER_BITS) - QUARTER;
  const int32_t r = by_odd_power < by_even_power ? by_odd_power : by_even_power;
  const int32_t power = odd_power > even_power ? odd_power : even_power;

  const int32_t middle = (int32_t)(((int64_t)r + fourth_root_of_half + 1) / 2);
  const int32_t gap = 2 * (r - fourth_root_of_half);
  const int32_t square = multiply_q31(gap, gap);
  const int32_t above = multiply_q31(gap, r) + multiply_q31(multiply_q31(gap, square), 117049297);
  const int32_t factor = 1057819769 + gap + multiply_q31(127690142, square);
  const int32_t below = multiply_q31(middle, factor) + multiply_q31(638450708, gap);
  const int32_t rest = multiply_q31(shift_right(above, 31 - POWER_BITS), unit_reciprocal(below));
  return shift_left(multiply_q31(power, log_of_two) + rest, 1);
}

/* The results are in steps of 1/16, with zero at the largest element. */
rvdla_status rvdla_krn_log_softmax_sa8(const rvdla_tensor* in, const rvdla_scale* to_argument,
                                       const rvdla_tensor* out) {
  RVDLA_CHECK(is_packed(in, RVDLA_TYPE_SA8) && is_packed(out, RVDLA_TYPE_SA8), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(is_argument_scale(to_argument), RVDLA_BAD_CONFIG);
  const uint32_t length = in->shape[3];
  RVDLA_CHECK(shapes_agree(in, out, false) && length <= RVDLA_WIDE_SOFTMAX_MAX_SA8_ROW,
              RVDLA_SHAPE_MISMATCH);
  for (uint32_t at = 0; at < rvdla_hlp_elements(in); at += length) {
    const int8_t* x = (const int8_t*)in->data + at;
    int8_t* y = (int8_t*)out->data + at;
    const int32_t largest = largest_byte(x, length);
    const int32_t logarithm =
        logarithm_of_sum((int32_t)sum_of_powers(x, length, largest, *to_argument));
    for (uint32_t i = 0; i < length; ++i) {
      const int64_t difference = (int64_t)rescale(x[i] - largest, *to_argument) - logarithm;
      const int32_t steps = shift_right(saturate_32(difference), ARGUMENT_BITS - 4);
      y[i] = (int8_t)limited(steps + INT8_MAX, INT8_MIN, INT8_MAX);
    }
  }
  return RVDLA_OK;
}

rvdla_status rvdla_krn_unit_rows_sa8(const rvdla_tensor* in, const rvdla_unit_rows_config* config,
                                     const rvdla_tensor* out) {
  RVDLA_CHECK(is_packed(in, RVDLA_TYPE_SA8) && is_packed(out, RVDLA_TYPE_SA8), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(shapes_agree(in, out, false), RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(config != NULL && config->headroom <= 7, RVDLA_BAD_CONFIG);
  const uint32_t length = in->shape[3];
  for (uint32_t at = 0; at < rvdla_hlp_elements(in); at += length) {
    const int8_t* x = (const int8_t*)in->data + at;
    int8_t* y = (int8_t*)out->data + at;
    int32_t sum = 0;
    for (uint32_t i = 0; i < length; ++i)
      sum = wrapping_sum(sum, (x[i] - in->zero_point) * (x[i] - in->zero_point));
    rvdla_scale scale = inverse_root(sum);
    scale.exponent += 7 - (int32_t)config->headroom;
    for (uint32_t i = 0; i < length; ++i) {
      const int32_t steps = (x[i] - in->zero_point) * (1 << config->headroom);
      y[i] = (int8_t)limited(rescale(steps, scale), INT8_MIN, INT8_MAX);
    }
  }
  return RVDLA_OK;
}
