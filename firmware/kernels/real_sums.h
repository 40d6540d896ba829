#pragma once

/* Sums of products of floats, in integers, for a core without floating point. They give the bits of
 * `sum += a * b`, with both its roundings. The compiler's routines take several times as long,
 * since they pack and unpack each result, and look out for infinities and subnormals. */

#include "kernels/reals.h"

#if defined(__riscv) && !defined(__riscv_flen)
enum { HAS_FLOATING_POINT = 0 };
#else
enum { HAS_FLOATING_POINT = 1 };
#endif

enum {
  REAL_BIAS = 127,
  GUARD_BITS = 5,
  MANTISSA_ONE = 1 << (23 + GUARD_BITS),
  /* With factors from 2^-48 to 2^48, no sum of under 2^30 products is subnormal or infinite. */
  FACTOR_OCTAVES = 48,
};

/* mantissa / MANTISSA_ONE * 2^(exponent - 2 * REAL_BIAS). Zero has 0 for both. Otherwise the
 * mantissa's magnitude is from one to two, both included, and its guard bits are clear. */
typedef struct {
  int32_t mantissa;
  int32_t exponent;
} unpacked_real;

/* To the nearest, with halves to even. */
RVDLA_SPECIALISED int32_t without_guard_bits(int32_t mantissa) {
  const int32_t unit = 1 << GUARD_BITS;
  return (mantissa + unit / 2 - 1 + (mantissa >> GUARD_BITS & 1)) & -unit;
}

/* The lowest bit says whether any were lost, so that a later rounding is still right. */
RVDLA_SPECIALISED int32_t shift_stickily(int32_t mantissa, int32_t count) {
  if (__builtin_expect(count > 31, 0)) count = 31;
  const int32_t kept = mantissa >> count;
  return kept | ((uint32_t)kept << count != (uint32_t)mantissa);
}

RVDLA_SPECIALISED int32_t exponent_field(uint32_t bits) { return (int32_t)(bits << 1 >> 24); }

RVDLA_SPECIALISED bool is_moderate(uint32_t bits) {
  return (uint32_t)(exponent_field(bits) - (REAL_BIAS - FACTOR_OCTAVES)) < 2 * FACTOR_OCTAVES;
}

RVDLA_SPECIALISED unpacked_real unpacked_product(uint32_t a, uint32_t b) {
  const uint32_t one = 1U << 31;
  const uint64_t exact = (uint64_t)(a << 8 | one) * ((b << 8 | one) >> 3);
  unpacked_real product = {(int32_t)(exact >> 32), exponent_field(a) + exponent_field(b) + 1};
  if (product.mantissa < MANTISSA_ONE) {
    product.mantissa *= 2;
    --product.exponent;
  }
  product.mantissa = without_guard_bits(product.mantissa | ((uint32_t)exact != 0));
  const int32_t sign = (int32_t)(a ^ b) >> 31;
  product.mantissa = (product.mantissa ^ sign) - sign;
  return product;
}

RVDLA_SPECIALISED unpacked_real unpacked_sum(unpacked_real a, unpacked_real b) {
  unpacked_real sum = a;
  if (__builtin_expect(a.exponent >= b.exponent, 1)) {
    sum.mantissa += shift_stickily(b.mantissa, a.exponent - b.exponent);
  } else {
    sum = b;
    sum.mantissa += shift_stickily(a.mantissa, b.exponent - a.exponent);
  }
  /* Less one if it is negative, which keeps it within the same bounds. */
  int32_t magnitude = sum.mantissa ^ sum.mantissa >> 31;
  if (__builtin_expect(magnitude >= 2 * MANTISSA_ONE, 0)) {
    sum = (unpacked_real){shift_stickily(sum.mantissa, 1), sum.exponent + 1};
  } else if (__builtin_expect(magnitude < MANTISSA_ONE, 0)) {
    if (sum.mantissa == 0) return (unpacked_real){0, 0};
    do {
      sum = (unpacked_real){2 * sum.mantissa, sum.exponent - 1};
      magnitude = sum.mantissa ^ sum.mantissa >> 31;
    } while (magnitude < MANTISSA_ONE);
  }
  sum.mantissa = without_guard_bits(sum.mantissa);
  return sum;
}

/* Returns false, and leaves the sum of no use, if a factor is neither moderate nor zero. */
RVDLA_SPECIALISED bool add_real_product(unpacked_real* sum, float a, float b) {
  const uint32_t first = bits_of_real(a);
  const uint32_t second = bits_of_real(b);
  if (__builtin_expect(is_moderate(first) && is_moderate(second), 1)) {
    *sum = unpacked_sum(*sum, unpacked_product(first, second));
    return true;
  }
  /* A sum that starts at 0 is never -0, so a zero of either sign leaves it as it is. */
  const int32_t infinite = 255;
  if (first << 1 == 0) return exponent_field(second) != infinite;
  return second << 1 == 0 && exponent_field(first) != infinite;
}

RVDLA_SPECIALISED float packed_real(unpacked_real real) {
  if (real.mantissa == 0) return 0;
  const int32_t sign = real.mantissa >> 31;
  const uint32_t magnitude = (uint32_t)((real.mantissa ^ sign) - sign) >> GUARD_BITS;
  /* The mantissa's leading bit carries into the exponent. */
  const uint32_t exponent = (uint32_t)(real.exponent - REAL_BIAS - 1) << 23;
  return real_of_bits((uint32_t)sign << 31 | (exponent + magnitude));
}
