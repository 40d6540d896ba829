#pragma once

/* What the kernels that repeat TensorFlow Lite's integer arithmetic share. */

#include "kernels/reals.h"

/* Of sa8, sa16 or int32. */
static inline int32_t load_integer(const void* place, uint32_t type) {
  if (type == RVDLA_TYPE_SA8) return *(const int8_t*)place;
  if (type == RVDLA_TYPE_SA16) return *(const int16_t*)place;
  return *(const int32_t*)place;
}

static inline void store_integer(void* place, int32_t value, uint32_t type) {
  if (type == RVDLA_TYPE_SA8) {
    *(int8_t*)place = (int8_t)value;
  } else if (type == RVDLA_TYPE_SA16) {
    *(int16_t*)place = (int16_t)value;
  } else {
    *(int32_t*)place = value;
  }
}

static inline int32_t limited(int32_t value, int32_t least, int32_t most) {
  if (value < least) return least;
  return value > most ? most : value;
}

static inline int32_t saturate_16(int32_t value) { return limited(value, INT16_MIN, INT16_MAX); }

static inline int32_t wrapping_sum(int32_t a, int32_t b) {
  return (int32_t)((uint32_t)a + (uint32_t)b);
}

static inline bool is_packed(const rvdla_tensor* tensor, uint32_t type) {
  return is_dense(tensor) && tensor->element_type == type;
}

static inline bool is_packed_sa8_or_sa16(const rvdla_tensor* tensor) {
  return is_packed(tensor, RVDLA_TYPE_SA8) || is_packed(tensor, RVDLA_TYPE_SA16);
}

/* For a sum of 64 bits: by a multiplier of 15 bits, and with one rounding. */
static inline int32_t rescale_wide_sum(int64_t sum, rvdla_scale scale) {
  const int32_t multiplier =
      scale.multiplier < 0x7fff0000 ? (scale.multiplier + 0x8000) >> 16 : INT16_MAX;
  return shift_wide((int64_t)((uint64_t)sum * (uint32_t)multiplier), 15 - scale.exponent);
}

/* The sum wraps at 32 bits. */
static inline int32_t dot_bytes(const int8_t* a, const int8_t* b, uint32_t count) {
  uint32_t sum = 0;
  for (const int8_t* end = a + (count & ~3U); a != end; a += 4, b += 4)
    sum += (uint32_t)(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]);
  for (uint32_t i = 0; i < count % 4; ++i) sum += (uint32_t)(a[i] * b[i]);
  return (int32_t)sum;
}

/* Of a value above zero. */
static inline int32_t leading_zeros(uint32_t value) {
  int32_t count = 0;
  for (; value >> 31 == 0; value <<= 1) ++count;
  return count;
}

/* 1 / sqrt(value): five Newton steps from 1, with 28 fractional bits, on the value times a power of
 * four. Zero counts as 1. */
static inline rvdla_scale inverse_root(int32_t value) {
  if (value <= 1) return (rvdla_scale){INT32_MAX, 0};
  int32_t exponent = -11;
  for (; value >= 1 << 29; value /= 4) --exponent;
  for (; value < 1 << 27; value *= 4) ++exponent;
  const int32_t half_value = shift_right(value >> 1, 1);
  const int32_t three_halves = 3 << 27;
  int32_t root = 1 << 28;
  for (int step = 0; step < 5; ++step) {
    const int32_t cube = shift_left(multiply_q31(multiply_q31(root, root), root), 6);
    root = shift_left(multiply_q31(three_halves, root) - multiply_q31(half_value, cube), 3);
  }
  const int32_t root_of_half = 1518500250;
  root = multiply_q31(root, root_of_half);
  if (exponent > 0) return (rvdla_scale){(int32_t)((uint32_t)root << exponent), 0};
  return (rvdla_scale){root, exponent};
}
