/* The transforms whose results lie within [-1, 1]. */

#include "kernels/unit_math.h"

typedef struct {
  uint32_t type;
  int32_t zero_point;
  rvdla_scale to_argument;
  unit_format format;
  int32_t (*function)(int32_t argument);
  const int8_t* table; /* By sa8 element, if there is one. */
} squasher;

static int32_t squash(int32_t element, const squasher* how) {
  return from_unit(how->function(rescale(element - how->zero_point, how->to_argument)), 0,
                   &how->format);
}

static void squash_row(rvdla_row row, const void* context) {
  const squasher* how = context;
  for (; row.length != 0; --row.length, row.data[0] += row.step[0], row.data[1] += row.step[1]) {
    const int32_t element = load_element(row.data[0], how->type);
    store_element(row.data[1], how->table != NULL ? how->table[element] : squash(element, how),
                  how->type);
  }
}

static int32_t row_element(const rvdla_row* row, uint32_t index, uint32_t type) {
  return load_element(row->data[0] + (int32_t)index * row->step[0], type);
}

static void softmax_row(rvdla_row row, const void* context) {
  enum { SUM_BITS = 19 }; /* Fractional. */
  const squasher* how = context;
  int32_t largest = INT16_MIN;
  for (uint32_t i = 0; i < row.length; ++i) {
    const int32_t element = row_element(&row, i, how->type);
    if (element > largest) largest = element;
  }
  uint64_t sum = 0;
  for (uint32_t i = 0; i < row.length; ++i) {
    const int32_t power =
        unit_exp(rescale(row_element(&row, i, how->type) - largest, how->to_argument));
    sum += (uint32_t)shift_right(power, 31 - SUM_BITS);
  }
  /* The sum is 2^whole_bits times a number from 1 to 2. */
  int32_t whole_bits = 0;
  while (sum >> (SUM_BITS + whole_bits) > 1) ++whole_bits;
  const int32_t inverse =
      unit_reciprocal((int32_t)(sum << (31 - SUM_BITS) >> whole_bits & INT32_MAX));
  for (uint32_t i = 0; i < row.length; ++i, row.data[1] += row.step[1]) {
    const int32_t power =
        unit_exp(rescale(row_element(&row, i, how->type) - largest, how->to_argument));
    store_element(row.data[1], from_unit(multiply_q31(inverse, power), whole_bits, &how->format),
                  how->type);
  }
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
  squasher how = {
      type, in->zero_point, scale_to_argument(in, config->gain), unit_format_of(out), function,
      NULL};
  int8_t table[256];
  if (type == RVDLA_TYPE_SA8 && function != NULL && rvdla_hlp_elements(in) > sizeof table) {
    for (int32_t i = INT8_MIN; i <= INT8_MAX; ++i) table[i - INT8_MIN] = (int8_t)squash(i, &how);
    how.table = table - INT8_MIN;
  }
  const rvdla_tensor* const operands[] = {in, out};
  rvdla_walk(operands, 2, function == NULL, rows, &how);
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
    return squash_all(type, softmax_row, NULL, in, config, out);                                   \
  }                                                                                                \
  rvdla_status rvdla_krn_l2_normalize_##format(const rvdla_tensor* in, const rvdla_tensor* out) {  \
    return squash_all(type, normalise_row, NULL, in, &no_gain, out);                               \
  }

RVDLA_SQUASHERS(fx16, RVDLA_TYPE_FX16)
RVDLA_SQUASHERS(sa8, RVDLA_TYPE_SA8)
