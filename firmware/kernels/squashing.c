/* The transforms whose results lie within [-1, 1]. */

#include "kernels/unit_math.h"

/* Softmax needs each exponential twice. In sa8 there are only 256 of them, which are kept by their
 * element's distance from the largest, for all rows. In fx16 a row keeps its first 256. */
enum { KEPT_POWERS = 256 };
typedef struct {
  uint32_t known[KEPT_POWERS / 32]; /* A bit for each, in sa8. */
  int32_t values[KEPT_POWERS];
} known_powers;

typedef struct {
  uint32_t type;
  int32_t zero_point;
  rvdla_scale to_argument;
  unit_format format;
  int32_t (*function)(int32_t argument);
  known_powers* powers; /* For softmax. */
} squasher;

static int32_t squash(int32_t element, const squasher* how) {
  return from_unit(how->function(rescale(element - how->zero_point, how->to_argument)), 0,
                   &how->format);
}

static void squash_row(rvdla_row row, const void* context) {
  const squasher* how = context;
  const char* end = end_of_row(&row);
  do {
    store_element(row.data[2], squash(load_element(row.data[0], how->type), how), how->type);
    next_element(&row);
  } while (row.data[2] != end);
}

static void look_up_plane(const rvdla_plane* plane, const void* context) {
  const int8_t* by_element = context;
  for (uint32_t i = 0; i < plane->rows; ++i) {
    rvdla_row row = row_of(plane, i);
    const char* end = end_of_row(&row);
    do {
      *(int8_t*)row.data[2] = by_element[*(const int8_t*)row.data[0]];
      next_element(&row);
    } while (row.data[2] != end);
  }
}

static int32_t row_element(const rvdla_row* row, uint32_t index, uint32_t type) {
  return load_element(row->data[0] + (int32_t)index * row->step[0], type);
}

__attribute__((noinline)) static int32_t power_below(int32_t distance, const squasher* how) {
  return unit_exp(rescale(-distance, how->to_argument));
}

/* The exponential of the element at `index`, when the row first needs it. */
RVDLA_SPECIALISED int32_t first_power(uint32_t type, int32_t distance, uint32_t index,
                                      known_powers* powers, const squasher* how) {
  if (type == RVDLA_TYPE_SA8) {
    uint32_t* known = &powers->known[distance >> 5];
    if (__builtin_expect((*known >> (distance & 31) & 1) == 0, 0)) {
      *known |= 1U << (distance & 31);
      powers->values[distance] = power_below(distance, how);
    }
    return powers->values[distance];
  }
  const int32_t power = power_below(distance, how);
  if (index < KEPT_POWERS) powers->values[index] = power;
  return power;
}

RVDLA_SPECIALISED int32_t power_again(uint32_t type, int32_t distance, uint32_t index,
                                      const known_powers* powers, const squasher* how) {
  if (type == RVDLA_TYPE_SA8) return powers->values[distance];
  return index < KEPT_POWERS ? powers->values[index] : power_below(distance, how);
}

/* multiply_q31, for factors that are not negative. */
RVDLA_SPECIALISED int32_t multiply_unsigned(int32_t a, int32_t b) {
  const uint64_t product = (uint64_t)(2 * (uint32_t)a) * (2 * (uint32_t)b);
  return (int32_t)(((uint32_t)(product >> 32) + 1) >> 1);
}

RVDLA_SPECIALISED int32_t largest_in(uint32_t type, const rvdla_row* row) {
  int32_t largest = INT16_MIN;
  for (uint32_t i = 0; i < row->length; ++i) {
    const int32_t element = row_element(row, i, type);
    if (__builtin_expect(element > largest, 0)) largest = element;
  }
  return largest;
}

/* Stores from_unit(power * inverse, whole_bits) for each element. No power is negative, so that
 * takes only a rounding upward and one bound. */
RVDLA_SPECIALISED void store_shares(uint32_t type, rvdla_row row, int32_t largest, int32_t inverse,
                                    int32_t whole_bits, const squasher* how) {
  const rvdla_scale steps_in_one = how->format.steps_in_one;
  const bool exact = has_binary_step(&how->format);
  int32_t shift = shift_from_unit(whole_bits, &how->format);
  if (shift > 31) shift = inverse = 0;
  const uint32_t half = (1U << shift) >> 1;
  const known_powers* powers = how->powers;
  const int32_t highest = how->format.within.high;
  const int32_t zero_point = how->format.within.zero_point;
  for (uint32_t i = 0; i < row.length; ++i, row.data[1] += row.step[1]) {
    const int32_t power = power_again(type, largest - row_element(&row, i, type), i, powers, how);
    int32_t share = multiply_unsigned(power, inverse);
    if (__builtin_expect(!exact, 0)) share = multiply_unsigned(share, steps_in_one.multiplier);
    const int32_t steps = (int32_t)(((uint32_t)share + half) >> shift);
    store_element(row.data[1], smaller_of(steps, highest) + zero_point, type);
  }
}

RVDLA_SPECIALISED void softmax_row(uint32_t type, rvdla_row row, const squasher* how) {
  enum { SUM_BITS = 19, DROPPED_BITS = 31 - SUM_BITS }; /* Fractional. */
  const int32_t largest = largest_in(type, &row);
  known_powers* powers = how->powers;
  uint64_t sum = 0;
  for (uint32_t i = 0; i < row.length; ++i) {
    const int32_t power = first_power(type, largest - row_element(&row, i, type), i, powers, how);
    sum += ((uint32_t)power + (1U << (DROPPED_BITS - 1))) >> DROPPED_BITS;
  }
  /* The sum is 2^whole_bits times a number from 1 to 2. */
  int32_t whole_bits = 0;
  for (uint32_t whole = (uint32_t)(sum >> SUM_BITS); whole > 1; whole >>= 1) ++whole_bits;
  const int32_t inverse = unit_reciprocal((int32_t)(sum << DROPPED_BITS >> whole_bits & INT32_MAX));
  store_shares(type, row, largest, inverse, whole_bits, how);
}

static void softmax_row_fx16(rvdla_row row, const void* how) {
  softmax_row(RVDLA_TYPE_FX16, row, how);
}
static void softmax_row_sa8(rvdla_row row, const void* how) {
  softmax_row(RVDLA_TYPE_SA8, row, how);
}

/* Rounded down. */
static uint32_t square_root(uint64_t value) {
  uint32_t root = 0;
  for (uint32_t bit = 1U << 31; bit != 0; bit >>= 1) {
    if ((uint64_t)(root | bit) * (root | bit) <= value) root |= bit;
  }
  return root;
}

static void normalise_row(rvdla_row row, const void* context) {
  const squasher* how = context;
  uint64_t sum = 0;
  for (uint32_t i = 0; i < row.length; ++i) {
    const int32_t value = row_element(&row, i, how->type) - how->zero_point;
    sum += (uint32_t)(value * value);
  }
  /* The length, times 2^shift, is from 2^31 to 2^32. A row of zeros stays so. */
  int32_t shift = 0;
  for (; sum != 0 && sum >> 62 == 0; sum <<= 2) ++shift;
  const int64_t inverse = sum != 0 ? (INT64_C(1) << 62) / square_root(sum) : 0;
  for (uint32_t i = 0; i < row.length; ++i, row.data[1] += row.step[1]) {
    const int64_t product = (row_element(&row, i, how->type) - how->zero_point) * inverse;
    store_element(row.data[1], from_unit(shift_wide(product, 31 - shift), 0, &how->format),
                  how->type);
  }
}

static rvdla_status squash_all(uint32_t type, rvdla_row_function rows, int32_t (*function)(int32_t),
                               const rvdla_tensor* in, const rvdla_gain_config* config,
                               const rvdla_tensor* out) {
  RVDLA_CHECK(is_valid(in, type) && is_valid(out, type), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(shapes_agree(in, out, false), RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(config != NULL && config->gain > 0 && __builtin_isfinite(config->gain),
              RVDLA_BAD_CONFIG);
  known_powers powers;
  RVDLA_UNROLLED for (int i = 0; i < KEPT_POWERS / 32; ++i) { powers.known[i] = 0; }
  const squasher how = {
      type,     in->zero_point, scale_to_argument(in, config->gain), unit_format_of(out),
      function, &powers};
  const rvdla_tensor* const operands[] = {in, out};
  int8_t table[256];
  if (type == RVDLA_TYPE_SA8 && function != NULL && rvdla_hlp_elements(in) > sizeof table) {
    for (int32_t i = INT8_MIN; i <= INT8_MAX; ++i) table[i - INT8_MIN] = (int8_t)squash(i, &how);
    rvdla_walk_planes(operands, 2, look_up_plane, table - INT8_MIN);
  } else {
    rvdla_walk(operands, 2, function == NULL, rows, &how);
  }
  return RVDLA_OK;
}

static const rvdla_gain_config no_gain = {1};

#define RVDLA_SQUASHERS(format, type)                                                              \
  rvdla_status rvdla_krn_sigm_##format(const rvdla_tensor* in, const rvdla_tensor* out) {          \
    return squash_all(type, squash_row, unit_sigmoid, in, &no_gain, out);                          \
  }                                                                                                \
  rvdla_status rvdla_krn_tanh_##format(const rvdla_tensor* in, const rvdla_tensor* out) {          \
    return squash_all(type, squash_row, unit_tanh, in, &no_gain, out);                             \
  }                                                                                                \
  rvdla_status rvdla_krn_softmax_##format(const rvdla_tensor* in, const rvdla_gain_config* config, \
                                          const rvdla_tensor* out) {                               \
    return squash_all(type, softmax_row_##format, NULL, in, config, out);                          \
  }                                                                                                \
  rvdla_status rvdla_krn_l2_normalize_##format(const rvdla_tensor* in, const rvdla_tensor* out) {  \
    return squash_all(type, normalise_row, NULL, in, &no_gain, out);                               \
  }

RVDLA_SQUASHERS(fx16, RVDLA_TYPE_FX16)
RVDLA_SQUASHERS(sa8, RVDLA_TYPE_SA8)
