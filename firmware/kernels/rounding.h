#pragma once

/* How results are brought to their format. docs/arithmetic.md states each rule. */

#include "kernels/common.h"

/* a * b / 2^31, with halves up. They must not both be INT32_MIN. */
RVDLA_SPECIALISED int32_t multiply_q31(int32_t a, int32_t b) {
  return (int32_t)(((int64_t)a * b + (1 << 30)) >> 31);
}

/* With halves away from zero. The count is at most 31. */
RVDLA_SPECIALISED int32_t shift_right(int32_t value, int32_t count) {
  const int32_t mask = (int32_t)((1U << count) - 1);
  return (value >> count) + ((value & mask) > (mask >> 1) + (value < 0));
}

/* Saturating. The count is at most 31. */
RVDLA_SPECIALISED int32_t shift_left(int32_t value, int32_t count) {
  const int32_t shifted = (int32_t)((uint32_t)value << count);
  return shifted >> count == value ? shifted : value < 0 ? INT32_MIN : INT32_MAX;
}

static inline int32_t saturate_32(int64_t value) {
  return value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : (int32_t)value;
}

/* With halves up, and saturating. The count is at most 62. */
static inline int32_t shift_wide(int64_t value, int32_t count) {
  return saturate_32((value + ((INT64_C(1) << count) >> 1)) >> count);
}

static inline bool is_scale(const rvdla_scale* scale) {
  return scale->multiplier > INT32_MIN && scale->exponent >= -31 && scale->exponent <= 31;
}

RVDLA_SPECIALISED int32_t rescale(int32_t value, rvdla_scale scale) {
  if (scale.exponent > 0) return multiply_q31(shift_left(value, scale.exponent), scale.multiplier);
  return shift_right(multiply_q31(value, scale.multiplier), -scale.exponent);
}

/* Its multiplier changes no value of up to 31 bits, so rescaling by it rounds only once. */
static inline rvdla_scale power_of_two(int32_t exponent) {
  if (exponent < -31) return (rvdla_scale){0, 0};
  return (rvdla_scale){INT32_MAX, exponent > 31 ? 31 : exponent};
}

static inline double step_of(const rvdla_tensor* tensor) {
  if (tensor->element_type == RVDLA_TYPE_SA8) return tensor->scale;
  const union {
    uint64_t bits;
    double real;
  } power = {(uint64_t)(1023 - tensor->fractional_bits) << 52};
  return power.real;
}

/* What turns steps of one tensor into steps of another. */
static inline rvdla_scale scale_between(const rvdla_tensor* from, const rvdla_tensor* to) {
  if (from->element_type == RVDLA_TYPE_FX16 && to->element_type == RVDLA_TYPE_FX16) {
    return power_of_two(to->fractional_bits - from->fractional_bits);
  }
  return rvdla_hlp_scale(step_of(from) / step_of(to));
}

/* TensorFlow Lite works this out in single precision, and so must we to get its bits. */
static inline rvdla_scale scale_of_product(const rvdla_tensor* a, const rvdla_tensor* b,
                                           const rvdla_tensor* to) {
  if (to->element_type == RVDLA_TYPE_SA8) return rvdla_hlp_scale(a->scale * b->scale / to->scale);
  return power_of_two(to->fractional_bits - a->fractional_bits - b->fractional_bits);
}

/* A range, less the zero point. Passing an end of it is a saturation if that end is also the
 * type's, unless it is the zero of a ReLU. */
typedef struct {
  int32_t low;
  int32_t high;
  int32_t zero_point;
  bool low_counts;
  bool high_counts;
} bounds;

static inline bounds bounds_of(const rvdla_tensor* out, rvdla_range range) {
  const int32_t largest = out->element_type == RVDLA_TYPE_SA8 ? INT8_MAX : INT16_MAX;
  return (bounds){range.min - out->zero_point, range.max - out->zero_point, out->zero_point,
                  range.min == -largest - 1 && range.min != out->zero_point, range.max == largest};
}

static inline rvdla_range whole_range(uint32_t type) {
  return type == RVDLA_TYPE_SA8 ? (rvdla_range)RVDLA_RANGE_SA8 : (rvdla_range)RVDLA_RANGE_FX16;
}

/* Takes steps, and gives an element. */
RVDLA_SPECIALISED int32_t bounded(int32_t value, const bounds* within) {
  if (value < within->low) {
    if (within->low_counts) ++rvdla_saturations;
    value = within->low;
  } else if (value > within->high) {
    if (within->high_counts) ++rvdla_saturations;
    value = within->high;
  }
  return value + within->zero_point;
}
