/* Elementary functions in single precision. Each reduces its argument, and sums a series. */

#include "kernels/reals.h"

#define REAL_INFINITY __builtin_inff()
#define REAL_NAN __builtin_nanf("")
#define REAL_PI 3.14159265358979323846

/* ln 2 in two parts. The first has few enough bits that its multiples are exact. */
static const float ln2_high = 0.693359375F;
static const float ln2_low = -2.12194440e-4F;

/* The coefficients start with that of the highest power. */
static float polynomial(const float* coefficients, uint32_t count, float x) {
  float sum = coefficients[0];
  for (uint32_t i = 1; i < count; ++i) sum = sum * x + coefficients[i];
  return sum;
}
#define POLYNOMIAL(coefficients, x) \
  polynomial(coefficients, sizeof(coefficients) / sizeof(float), x)

/* The exponent is from -126 to 127. */
static float two_to_the(int32_t exponent) { return real_of_bits((uint32_t)(exponent + 127) << 23); }

float rvdla_floorf(float x) {
  const float whole = truncated(x);
  return whole > x ? whole - 1 : whole;
}

/* A bit at a time, so that it is correctly rounded. */
float rvdla_sqrtf(float x) {
  if (x < 0) return REAL_NAN;
  if (!(x > 0 && x < REAL_INFINITY)) return x;
  const int32_t scaled_by = x < 0x1p-126F ? 24 : 0;
  const uint32_t bits = bits_of_real(x * two_to_the(scaled_by));
  const int32_t exponent = (int32_t)(bits >> 23) - 127 - scaled_by;
  uint32_t rest = ((bits & 0x7fffff) | 0x800000) << (1 + (exponent & 1));
  uint32_t root = 0;
  for (uint32_t bit = 1U << 24; bit != 0; bit >>= 1, rest <<= 1) {
    if (2 * root + bit > rest) continue;
    rest -= 2 * root + bit;
    root += bit;
  }
  return real_of_bits(((root + 1) >> 1) + ((uint32_t)((exponent >> 1) + 126) << 23));
}

/* exp(x) - 1, for x up to ln 2 / 2 either way. */
static float small_expm1(float x) {
  static const float series[] = {1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F};
  return x + x * x * POLYNOMIAL(series, x);
}

float rvdla_expf(float x) {
  if (x < -104) return 0;
  if (!(x < 89)) return x + REAL_INFINITY;
  const float octaves = rounded_to_even(x * 1.44269504F);
  const float rest = x - octaves * ln2_high - octaves * ln2_low;
  /* In two steps, since the result may be subnormal or infinite. */
  const int32_t half = (int32_t)octaves / 2;
  return (1 + small_expm1(rest)) * two_to_the(half) * two_to_the((int32_t)octaves - half);
}

float rvdla_expm1f(float x) {
  return real_magnitude(x) < 0.34F ? small_expm1(x) : rvdla_expf(x) - 1;
}

float rvdla_logf(float x) {
  static const float series[] = {2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2};
  if (x < 0) return REAL_NAN;
  if (x == 0) return -REAL_INFINITY;
  if (!(x < REAL_INFINITY)) return x;
  const int32_t scaled_by = x < 0x1p-126F ? 24 : 0;
  const uint32_t bits = bits_of_real(x * two_to_the(scaled_by));
  /* x is 2^octaves times a fraction between 1 / sqrt 2 and sqrt 2. */
  const int32_t octaves = (int32_t)(bits - bits_of_real(0.70710678F)) >> 23;
  const float fraction = real_of_bits(bits - ((uint32_t)octaves << 23));
  const float ratio = (fraction - 1) / (fraction + 1);
  const float whole = (float)(octaves - scaled_by);
  return ratio * POLYNOMIAL(series, ratio * ratio) + whole * ln2_low + whole * ln2_high;
}

float rvdla_powf(float x, float y) {
  enum { MOST_BY_SQUARING = 64 };
  const bool is_whole = truncated(y) == y;
  if (is_whole && real_magnitude(y) <= MOST_BY_SQUARING) {
    float result = 1;
    for (uint32_t power = (uint32_t)real_magnitude(y); power != 0; power >>= 1, x *= x) {
      if ((power & 1) != 0) result *= x;
    }
    return y < 0 ? 1 / result : result;
  }
  if (y == 0.5F) return rvdla_sqrtf(x);
  if (x == 1) return 1;
  if (x < 0 && !is_whole) return REAL_NAN;
  const float magnitude = rvdla_expf(y * rvdla_logf(real_magnitude(x)));
  const bool is_odd = is_whole && truncated(y / 2) != y / 2;
  return is_odd ? with_sign_of(magnitude, x) : magnitude;
}

/* sin(x + quarters * pi / 2). Beyond 2^30, double precision no longer gives the phase. */
static float sine_after(float x, uint32_t quarters) {
  static const float sine[] = {1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6, 1};
  static const float cosine[] = {-1.0F / 3628800, 1.0F / 40320, -1.0F / 720, 1.0F / 24, -0.5F, 1};
  if (!(real_magnitude(x) < 0x1p30F)) return REAL_NAN;
  const int32_t nearest = (int32_t)(x * (2 / REAL_PI) + with_sign_of(0.5F, x));
  const float rest = (float)(x - nearest * (REAL_PI / 2));
  quarters += (uint32_t)nearest;
  const float value =
      (quarters & 1) != 0 ? POLYNOMIAL(cosine, rest * rest) : rest * POLYNOMIAL(sine, rest * rest);
  return (quarters & 2) != 0 ? -value : value;
}

float rvdla_sinf(float x) { return sine_after(x, 0); }
float rvdla_cosf(float x) { return sine_after(x, 1); }

/* For x from 0 to 1. */
static float unit_atan(float x) {
  static const float series[] = {1.0F / 17, -1.0F / 15, 1.0F / 13, -1.0F / 11, 1.0F / 9,
                                 -1.0F / 7, 1.0F / 5,   -1.0F / 3, 1};
  if (x <= 0.41421356F) return x * POLYNOMIAL(series, x * x);
  const float turned = (x - 1) / (x + 1);
  return (float)(REAL_PI / 4) + turned * POLYNOMIAL(series, turned * turned);
}

float rvdla_atan2f(float y, float x) {
  const float across = real_magnitude(x);
  const float up = real_magnitude(y);
  float angle = 0;
  if (up > across) {
    angle = (float)(REAL_PI / 2) - unit_atan(across / up);
  } else if (up != 0) {
    angle = unit_atan(up / across);
  }
  if (has_sign_bit(x)) angle = (float)REAL_PI - angle;
  return with_sign_of(angle, y);
}

/* Its Taylor series near zero, and elsewhere Abramowitz and Stegun's formula 7.1.26. */
float rvdla_erff(float x) {
  static const float series[] = {-1.0F / 1320, 1.0F / 216, -1.0F / 42, 0.1F, -1.0F / 3, 1};
  static const float tail[] = {1.061405429F,  -1.453152027F, 1.421413741F,
                               -0.284496736F, 0.254829592F,  0};
  if (real_magnitude(x) < 0.5F) return 1.12837917F * x * POLYNOMIAL(series, x * x);
  const float t = 1 / (1 + 0.3275911F * real_magnitude(x));
  return with_sign_of(1 - POLYNOMIAL(tail, t) * rvdla_expf(-x * x), x);
}

float rvdla_sigmoidf(float x) { return 1 / (1 + rvdla_expf(-x)); }

float rvdla_tanhf(float x) {
  const float less_one = rvdla_expm1f(-2 * real_magnitude(x));
  return with_sign_of(less_one / (2 + less_one), x);
}
