#pragma once

/* What the kernels for every element type, and those in floating point, share. Not for their
 * callers. */

#include "kernels/rounding.h"
#include "spec/kernel_functions.h"

/* A fused multiply-add would give other bits on the host than on the core. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#endif

/* Has data, a rank and sizes, and is of a known type. */
static inline bool is_array(const rvdla_tensor* tensor) {
  if (tensor == NULL || tensor->data == NULL) return false;
  if (tensor->rank == 0 || tensor->rank > RVDLA_TENSOR_MAX_RANK) return false;
  return tensor->element_type >= RVDLA_TYPE_FX16 && tensor->element_type <= RVDLA_TYPE_SA16 &&
         rvdla_hlp_elements(tensor) != 0;
}

static inline bool is_real(const rvdla_tensor* tensor) {
  return is_array(tensor) && tensor->element_type == RVDLA_TYPE_F32;
}

/* Also of rank 4, with consecutive elements. */
static inline bool is_dense(const rvdla_tensor* tensor) {
  if (!is_array(tensor) || tensor->rank != RVDLA_TENSOR_MAX_RANK) return false;
  int32_t stride = 1;
  for (uint32_t i = tensor->rank; i-- > 0;) {
    if (tensor->shape[i] != 1 && tensor->mem_stride[i] != stride) return false;
    stride *= (int32_t)tensor->shape[i];
  }
  return true;
}

/* An element of an integer type, or the bits of a float. */
static inline int32_t load_word(const void* place, uint32_t bytes) {
  if (bytes == 1) return *(const int8_t*)place;
  if (bytes == 2) return *(const int16_t*)place;
  return *(const int32_t*)place;
}

static inline void store_word(void* place, int32_t value, uint32_t bytes) {
  if (bytes == 1) {
    *(int8_t*)place = (int8_t)value;
  } else if (bytes == 2) {
    *(int16_t*)place = (int16_t)value;
  } else {
    *(int32_t*)place = value;
  }
}

typedef union {
  float real;
  uint32_t bits;
} real_bits;

static inline uint32_t bits_of_real(float real) { return (real_bits){.real = real}.bits; }
static inline float real_of_bits(uint32_t bits) { return (real_bits){.bits = bits}.real; }
static inline float real_magnitude(float x) { return real_of_bits(bits_of_real(x) & INT32_MAX); }
static inline bool has_sign_bit(float x) { return bits_of_real(x) > INT32_MAX; }

static inline float with_sign_of(float magnitude, float sign) {
  return real_of_bits((bits_of_real(magnitude) & INT32_MAX) | (bits_of_real(sign) & 1U << 31));
}

static inline float truncated(float x) {
  /* From 2^23 on, every float is whole. */
  return real_magnitude(x) < 0x1p23F ? with_sign_of((float)(int32_t)x, x) : x;
}

static inline float rounded_to_even(float x) {
  if (!(real_magnitude(x) < 0x1p23F)) return x;
  return with_sign_of(real_magnitude(x) + 0x1p23F - 0x1p23F, x);
}

/* Of float_math.c. They use only the four basic operations, so every target gets the same bits. */
RVDLA_LIBRARY float rvdla_floorf(float x);
RVDLA_LIBRARY float rvdla_sqrtf(float x);
RVDLA_LIBRARY float rvdla_expf(float x);
RVDLA_LIBRARY float rvdla_expm1f(float x);
RVDLA_LIBRARY float rvdla_logf(float x);
RVDLA_LIBRARY float rvdla_powf(float x, float y);
RVDLA_LIBRARY float rvdla_sinf(float x);
RVDLA_LIBRARY float rvdla_cosf(float x);
RVDLA_LIBRARY float rvdla_atan2f(float y, float x);
RVDLA_LIBRARY float rvdla_erff(float x);
RVDLA_LIBRARY float rvdla_sigmoidf(float x);
RVDLA_LIBRARY float rvdla_tanhf(float x);

/* Of float_elements.c. An unknown function gives NaN. */
RVDLA_LIBRARY float rvdla_apply_function(const rvdla_function_config* config, float x);
