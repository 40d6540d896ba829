#pragma once

/* Functions whose values lie within [-1, 1], with 31 fractional bits. Arguments have 26. The steps
 * of the exponential and the reciprocal are those that TensorFlow Lite's int8 softmax is defined
 * by. */

#include "kernels/rounding.h"

enum { ARGUMENT_BITS = 26 };

/* For an argument of zero or less: a Taylor series about -1/8 for the last quarter, times a
 * constant for each higher bit. */
static inline int32_t unit_exp(int32_t argument) {
  /* exp(-1/4), exp(-1/2) ... exp(-16) */
  static const uint32_t factors[] = {1672461947, 1302514674, 790015084, 290630308,
                                     39332535,   720401,     242};
  const int32_t exp_minus_eighth = 1895147668;
  const int32_t third = 715827883;
  const int32_t quarter = 1 << (ARGUMENT_BITS - 2);
  if (argument == 0) return INT32_MAX;

  const int32_t part = (argument & (quarter - 1)) - quarter;
  const int32_t x = part * (1 << (31 - ARGUMENT_BITS)) + (1 << 28);
  const int32_t square = multiply_q31(x, x);
  const int32_t fourth = multiply_q32(square, 2 * (uint32_t)square);
  const int32_t higher = ((fourth + 2) >> 2) + multiply_q32(x, 2 * (uint32_t)square);
  const int32_t series = x + shift_right(multiply_q32(higher, 2U * third) + square, 1);
  int32_t result = exp_minus_eighth + multiply_q32(series, 2U * exp_minus_eighth);
  const int32_t quarters = (part - argument) >> (ARGUMENT_BITS - 2);
  RVDLA_UNROLLED for (int bit = 0; bit < 7; ++bit) {
    if ((quarters >> bit & 1) != 0) result = multiply_q32(result, 2 * factors[bit]);
  }
  return result;
}

/* 1 / (1 + x) for x from 0 to 1: three Newton steps from 48/17 - 32/17 d, with 29 fractional bits.
 */
static inline int32_t unit_reciprocal(int32_t x) {
  const uint32_t half_divisor = ((uint32_t)x + 0x80000000U) & ~1U; /* With 32 fractional bits. */
  int32_t guess = 1515870810 + multiply_q32(-1010580540, half_divisor);
  for (int step = 0; step < 3; ++step) {
    const int32_t error = (1 << 29) - multiply_q32(guess, half_divisor);
    guess += 4 * multiply_q32(error, 2 * (uint32_t)guess);
  }
  return shift_left(guess, 1);
}

static inline int32_t unit_sigmoid(int32_t argument) {
  const int32_t upper = unit_reciprocal(unit_exp(argument > 0 ? -argument : argument));
  return argument >= 0 ? upper : INT32_MAX - upper;
}

static inline int32_t unit_tanh(int32_t argument) {
  return shift_left(unit_sigmoid(shift_left(argument, 1)) - (1 << 30), 1);
}

/* What turns `gain` times a tensor's steps into an argument. */
static inline rvdla_scale scale_to_argument(const rvdla_tensor* in, float gain) {
  return rvdla_scale_of_ratio(gain, float_step_of(in), 1, ARGUMENT_BITS);
}

/* An output's format. That 1 itself may not fit it is no saturation. */
typedef struct {
  rvdla_scale steps_in_one;
  bounds within;
} unit_format;

static inline unit_format unit_format_of(const rvdla_tensor* out) {
  unit_format format = {rvdla_scale_of_ratio(1, 1, float_step_of(out), 0),
                        bounds_of(out, whole_range(out->element_type))};
  format.within.low_counts = format.within.high_counts = false;
  return format;
}

/* A step that is a power of two needs no product, and so only one rounding. */
static inline bool has_binary_step(const unit_format* format) {
  return format->steps_in_one.multiplier == 1 << 30;
}

static inline int32_t shift_from_unit(int32_t extra_bits, const unit_format* format) {
  return 31 + extra_bits - format->steps_in_one.exponent + has_binary_step(format);
}

/* The element for value / 2^extra_bits. */
static inline int32_t from_unit(int32_t value, int32_t extra_bits, const unit_format* format) {
  const int32_t shift = shift_from_unit(extra_bits, format);
  if (!has_binary_step(format)) value = multiply_q31(value, format->steps_in_one.multiplier);
  return bounded(shift > 31 ? 0 : shift_right(value, shift), &format->within);
}
