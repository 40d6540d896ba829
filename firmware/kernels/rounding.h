#pragma once

/* How results are brought to their format. docs/arithmetic.md states each rule. */

#include "kernels/common.h"

/* a * b / 2^31, with halves up. They must not both be INT32_MIN. */
RVDLA_SPECIALISED int32_t multiply_q31(int32_t a, int32_t b) {
  return (int32_t)(((int64_t)a * b + (1 << 30)) >> 31);
}

/* a * b / 2^32, with halves up. For a factor that is not negative, this with twice the factor is a
 * quicker multiply_q31. */
RVDLA_SPECIALISED int32_t multiply_q32(int32_t a, uint32_t b) {
  return (int32_t)((int64_t)a * b >> 32) + (int32_t)((uint32_t)a * b >> 31);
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

/* A scale that has been worked into the few steps that give rescale()'s bits for small values. */
typedef struct {
  int32_t left;
  int32_t multiplier;
  int32_t nudge;          /* What both roundings add, */
  int32_t negative_nudge; /* and what they add to that below zero. */
  int32_t right;
} quick_scale;

/* For values whose magnitude is below 2^bits. Returns false if those are too large for it. */
RVDLA_SHARED bool quicken(rvdla_scale scale, int32_t bits, quick_scale* quick) {
  const int32_t left = scale.exponent > 0 ? scale.exponent : 0;
  const int32_t right = left - scale.exponent;
  if (right == 0) {
    *quick = (quick_scale){left + 2, scale.multiplier, 1, 0, 1};
  } else if (right < 30) {
    *quick = (quick_scale){2, scale.multiplier, 1 + (1 << right), -2, right + 1};
  } else {
    *quick = (quick_scale){0, 0, 0, 0, 0};
  }
  return bits + left <= 29;
}

/* The product keeps one bit more than multiply_q31's, so that one addition does both roundings. */
RVDLA_SPECIALISED int32_t rescale_quickly(int32_t value, const quick_scale* scale) {
  const int32_t shifted = (int32_t)((uint32_t)value << scale->left);
  const int32_t product = (int32_t)((int64_t)shifted * scale->multiplier >> 32);
  return (product + scale->nudge + (product >> 31 & scale->negative_nudge)) >> scale->right;
}

/* The same pair for a power_of_two() that is at most 1, and a magnitude of up to 2^30. */
static inline bool quicken_shift(rvdla_scale scale, quick_scale* quick) {
  const int32_t right = -scale.exponent;
  if (scale.multiplier == 0 || right < 0 || right > 30) return false;
  *quick = (quick_scale){0, 0, (1 << right) >> 1, -(right != 0), right};
  return true;
}

RVDLA_SPECIALISED int32_t shift_quickly(int32_t value, const quick_scale* scale) {
  return (value + scale->nudge + (value >> 31 & scale->negative_nudge)) >> scale->right;
}

/* For a product or an aligned sum of two elements. In fx16 their scale is a power of two. */
static inline bool quicken_for(uint32_t type, rvdla_scale scale, int32_t sa8_bits,
                               quick_scale* quick) {
  return type == RVDLA_TYPE_SA8 ? quicken(scale, sa8_bits, quick) : quicken_shift(scale, quick);
}

RVDLA_SPECIALISED int32_t rescale_quickly_for(uint32_t type, int32_t value,
                                              const quick_scale* scale) {
  return type == RVDLA_TYPE_SA8 ? rescale_quickly(value, scale) : shift_quickly(value, scale);
}

/* Of an element's magnitude, less its zero point. */
RVDLA_SPECIALISED int32_t magnitude_bits(uint32_t type) { return 8 * size_of_type(type); }

/* Its multiplier changes no value of up to 31 bits, so rescaling by it rounds only once. */
static inline rvdla_scale power_of_two(int32_t exponent) {
  if (exponent < -31) return (rvdla_scale){0, 0};
  return (rvdla_scale){INT32_MAX, exponent > 31 ? 31 : exponent};
}

/* The bits of rvdla_hlp_scale(|a * b| / divisor * 2^exponent) in double precision, which would take
 * a core without floating point several times as long. The divisor is positive. */
RVDLA_LIBRARY rvdla_scale rvdla_scale_of_ratio(float a, float b, float divisor, int32_t exponent);

/* A float holds every step exactly. */
static inline float float_step_of(const rvdla_tensor* tensor) {
  if (tensor->element_type == RVDLA_TYPE_SA8) return tensor->scale;
  const union {
    uint32_t bits;
    float real;
  } power = {(uint32_t)(127 - tensor->fractional_bits) << 23};
  return power.real;
}

static inline double step_of(const rvdla_tensor* tensor) { return float_step_of(tensor); }

/* What turns steps of one tensor into steps of another. */
static inline rvdla_scale scale_between(const rvdla_tensor* from, const rvdla_tensor* to) {
  if (from->element_type == RVDLA_TYPE_FX16 && to->element_type == RVDLA_TYPE_FX16) {
    return power_of_two(to->fractional_bits - from->fractional_bits);
  }
  return rvdla_scale_of_ratio(float_step_of(from), 1, float_step_of(to), 0);
}

/* TensorFlow Lite works this out in single precision, and so must we to get its bits. */
static inline rvdla_scale scale_of_product(const rvdla_tensor* a, const rvdla_tensor* b,
                                           const rvdla_tensor* to) {
  if (to->element_type == RVDLA_TYPE_SA8)
    return rvdla_scale_of_ratio(a->scale * b->scale / to->scale, 1, 1, 0);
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

/* For inner loops: the usual result takes no jump, and fx16 has no zero point to add. */
RVDLA_SPECIALISED void store_bounded(void* place, int32_t value, const bounds* within,
                                     uint32_t type) {
  if (__builtin_expect(value >= within->low && value <= within->high, 1)) {
    store_element(place, type == RVDLA_TYPE_SA8 ? value + within->zero_point : value, type);
    __asm__ volatile("" ::: "memory"); /* Keeps this store apart from the other. */
  } else {
    store_element(place, bounded(value, within), type);
  }
}

RVDLA_SPECIALISED int32_t load_steps(const void* place, int32_t zero_point, uint32_t type) {
  return load_element(place, type) - (type == RVDLA_TYPE_SA8 ? zero_point : 0);
}
