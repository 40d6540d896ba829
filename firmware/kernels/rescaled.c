/* Element-wise arithmetic on any integer types, with the scales that the caller has worked out. */

#include "kernels/steps.h"
#include "kernels/unit_math.h"

typedef struct {
  const rvdla_rescaled_config* config;
  const rvdla_tensor* const* operands;
  bounds within;
} rescaled_settings;

/* The dividend moves up as far as it can, and meets the reciprocal of the divisor. */
static int32_t rescaled_quotient(int32_t a, int32_t b, rvdla_scale scale) {
  if (a == 0) return 0;
  if (b == 0) return a > 0 ? INT32_MAX : INT32_MIN;
  if (b < 0) {
    a = -a;
    b = -b;
  }
  const int32_t divisor_room = leading_zeros((uint32_t)b);
  const int32_t reciprocal = unit_reciprocal((int32_t)((uint32_t)b << divisor_room & INT32_MAX));
  const int32_t room = leading_zeros(2 * (uint32_t)(a < 0 ? -a - 1 : a) + 1);
  scale.exponent -= 31 - divisor_room + room;
  if (scale.exponent < -31) return 0;
  return rescale(multiply_q31(shift_left(a, room), reciprocal), scale);
}

static int32_t rescaled_root(int32_t a, rvdla_scale scale) {
  if (a <= 0) return INT32_MAX;
  rvdla_scale root = inverse_root(a);
  root.exponent += (int32_t)RVDLA_RESCALED_ROOT_BITS;
  return rescale(rescale(1, root), scale);
}

/* From steps of the operands to steps of the result. */
static int32_t rescaled_result(int32_t a, int32_t b, const rvdla_rescaled_config* config) {
  const int32_t product = (int32_t)((uint32_t)a * (uint32_t)b);
  switch (config->operation) {
    case RVDLA_RESCALED_MUL: return rescale(product, config->result);
    case RVDLA_RESCALED_DIV: return rescaled_quotient(a, b, config->result);
    case RVDLA_RESCALED_RSQRT: return rescaled_root(a, config->result);
    case RVDLA_RESCALED_PRELU:
      return a >= 0 ? rescale(a, config->first) : rescale(product, config->second);
    default: break;
  }
  a = rescale(shift_left(a, (int32_t)config->headroom), config->first);
  b = rescale(shift_left(b, (int32_t)config->headroom), config->second);
  if (config->operation == RVDLA_RESCALED_ADD) return rescale(wrapping_sum(a, b), config->result);
  const uint32_t difference = (uint32_t)a - (uint32_t)b;
  if (config->operation == RVDLA_RESCALED_SUB) return rescale((int32_t)difference, config->result);
  return rescale((int32_t)(difference * difference), config->result);
}

static void rescaled_row(rvdla_row row, const void* context) {
  const rescaled_settings* how = context;
  const rvdla_tensor* first = how->operands[0];
  const rvdla_tensor* second = how->operands[1];
  const uint32_t type = how->operands[2]->element_type;
  for (; row.length != 0; --row.length) {
    const int32_t a = load_integer(row.data[0], first->element_type) - first->zero_point;
    const int32_t b = load_integer(row.data[1], second->element_type) - second->zero_point;
    int32_t result = rescaled_result(a, b, how->config);
    if (type != RVDLA_TYPE_INT32) result = bounded(result, &how->within);
    store_integer(row.data[2], result, type);
    for (int i = 0; i < 3; ++i) row.data[i] += row.step[i];
  }
}

rvdla_status rvdla_krn_rescaled(const rvdla_tensor* first, const rvdla_tensor* second,
                                const rvdla_rescaled_config* config, const rvdla_tensor* out) {
  const rvdla_tensor* const operands[] = {first, second, out};
  for (int i = 0; i < 3; ++i) {
    RVDLA_CHECK(is_packed_sa8_or_sa16(operands[i]) || is_packed(operands[i], RVDLA_TYPE_INT32),
                RVDLA_BAD_TENSOR);
  }
  RVDLA_CHECK(shapes_agree(first, out, true) && shapes_agree(second, out, true),
              RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(config != NULL && config->operation - 1 < RVDLA_RESCALED_RSQRT &&
                  config->headroom < 32 && is_range(&config->range, out->element_type),
              RVDLA_BAD_CONFIG);
  RVDLA_CHECK(is_scale(&config->first) && is_scale(&config->second) && is_scale(&config->result),
              RVDLA_BAD_FORMAT);
  const rescaled_settings how = {config, operands, bounds_of(out, config->range)};
  rvdla_walk(operands, 3, false, rescaled_row, &how);
  return RVDLA_OK;
}
