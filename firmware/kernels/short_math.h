#pragma once

/* The sigmoid and tanh that TensorFlow Lite's integer LSTM is defined by. They take the steps of
 * unit_math.h in 16 bits: results have 15 fractional bits. */

#include "kernels/steps.h"

static inline int32_t multiply_q15(int32_t a, int32_t b) { return (a * b + (1 << 14)) >> 15; }

/* For an argument of zero or less, with from 8 to 14 fractional bits. */
static inline int32_t short_exp(int32_t argument, int32_t bits) {
  /* exp(-1/4), exp(-1/2) ... exp(-8) */
  static const int16_t factors[] = {25520, 19875, 12055, 4435, 600, 11};
  const int32_t exp_minus_eighth = 28918;
  const int32_t third = 10923;
  if (argument == 0) return INT16_MAX;

  const int32_t quarter = 1 << (bits - 2);
  const int32_t part = (argument & (quarter - 1)) - quarter;
  int32_t quarters = (part - argument) >> (bits - 2);
  if (quarters >= 64) return 0;
  const int32_t x = part * (1 << (15 - bits)) + (1 << 12);
  const int32_t square = multiply_q15(x, x);
  const int32_t higher = shift_right(multiply_q15(square, square), 2) + multiply_q15(square, x);
  const int32_t series = x + shift_right(multiply_q15(higher, third) + square, 1);
  int32_t result = saturate_16(exp_minus_eighth + multiply_q15(exp_minus_eighth, series));
  for (const int16_t* factor = factors; quarters != 0; quarters >>= 1, ++factor) {
    if ((quarters & 1) != 0) result = multiply_q15(result, *factor);
  }
  return result;
}

/* 2 / (1 + x) for x from 0 to 1, with 13 fractional bits. */
static inline int32_t short_reciprocal(int32_t x) {
  const int32_t half_divisor = (x + (1 << 15)) >> 1;
  int32_t guess = 23130 + multiply_q15(half_divisor, -15420);
  for (int step = 0; step < 3; ++step) {
    const int32_t error = (1 << 13) - multiply_q15(half_divisor, guess);
    guess += 4 * multiply_q15(guess, error);
  }
  return guess;
}

/* The argument has 12 fractional bits. */
static inline int32_t short_sigmoid(int32_t argument) {
  if (argument == 0) return 1 << 14;
  const int32_t power = short_exp(argument > 0 ? -argument : argument, 12);
  const int32_t upper = saturate_16(2 * short_reciprocal(power));
  return argument > 0 ? upper : INT16_MAX - upper;
}

/* The argument has from 9 to 15 fractional bits. */
static inline int32_t short_tanh(int32_t argument, int32_t bits) {
  if (argument == 0) return 0;
  const int32_t power = short_exp(argument > 0 ? -argument : argument, bits - 1);
  const int32_t upper = saturate_16(4 * (short_reciprocal(power) - (1 << 13)));
  return argument > 0 ? upper : -upper;
}
