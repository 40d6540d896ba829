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
  static const int32_t factors[] = {1672461947, 1302514674, 790015084, 290630308,
                                    39332535,   720401,     242};
  const int32_t exp_minus_eighth = 1895147668;
  const int32_t third = 715827883;
  const int32_t quarter = 1 << (ARGUMENT_BITS - 2);
  if (argument == 0) return INT32_MAX;

  const int32_t part = (argument & (quarter - 1)) - quarter;
  const int32_t x = part * (1 << (31 - ARGUMENT_BITS)) + (1 << 28);
  const int32_t square = multiply_q31(x, x);
  const int32_t higher = shift_right(multiply_q31(square, square), 2) + multiply_q31(square, x);
  const int32_t series = x + shift_right(multiply_q31(higher, third) + square, 1);
  int32_t result = exp_minus_eighth + multiply_q31(exp_minus_eighth, series);
  const int32_t* factor = factors;
  for (int32_t quarters = (part - argument) / quarter; quarters != 0; quarters >>= 1, ++factor) {
    if ((quarters & 1) != 0) result = multiply_q31(result, *factor);
  }
  return result;
}

/* 1 / (1 + x) for x from 0 to 1: three Newton steps from 48/17 - 32/17 d, with 29 fractional bits.
 */
static inline int32_t unit_reciprocal(int32_t x) {
  const int32_t half_divisor = (int32_t)(((uint32_t)x + 0x80000000U) >> 1);
  int32_t guess = 1515870810 + multiply_q31(half_divisor, -1010580540);
  for (int step = 0; step < 3; ++step) {
    const int32_t error = (1 << 29) - multiply_q31(half_divisor, guess);
    guess += shift_left(multiply_q31(guess, error), 2);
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
  return rvdla_hlp_scale(gain * step_of(in) * (1 << ARGUMENT_BITS));
}

/* An output's format. That 1 itself may not fit it is no saturation. */
typedef struct {
  rvdla_scale steps_in_one;
  bounds within;
} unit_format;

static inline unit_format unit_format_of(const rvdla_tensor* out) {
  unit_format format = {rvdla_hlp_scale(1 / step_of(out)),
                        bounds_of(out, whole_range(out->element_type))};
  format.within.low_counts = format.within.high_counts = false;
  return format;
}

/* The element for value / 2^extra_bits. A step that is a power of two needs only one rounding. */
static inline int32_t from_unit(int32_t value, int32_t extra_bits, const unit_format* format) {
  const bool exact = format->steps_in_one.multiplier == 1 << 30;
  const int32_t shift = 31 + extra_bits - format->steps_in_one.exponent + exact;
  if (!exact) value = multiply_q31(value, format->steps_in_one.multiplier);
  return bounded(shift > 31 ? 0 : shift_right(value, shift), &format->within);
}
