/* Functions of one and of two elements, in floating point. */

#include "kernels/reals.h"

static float real_clamp(float x, float low, float high) {
  if (x < low) return low;
  return x > high ? high : x;
}

/* Adding 1 would lose most of the digits of a small number. */
static float log_of_one_plus(float x) {
  return real_magnitude(x) < 1e-3F ? x - x * x / 2 : rvdla_logf(1 + x);
}

static float softplus(float x) {
  const float tail = log_of_one_plus(rvdla_expf(-real_magnitude(x)));
  return x > 0 ? x + tail : tail;
}

static float hyperbolic_sine(float x) { return (rvdla_expm1f(x) - rvdla_expm1f(-x)) / 2; }

static float inverse_hyperbolic_sine(float x) {
  const float size = real_magnitude(x);
  /* Its square could overflow, and 1 no longer counts beside it. */
  if (size > 1e4F) return with_sign_of(rvdla_logf(size) + 0.69314718F, x);
  return with_sign_of(log_of_one_plus(size + x * x / (1 + rvdla_sqrtf(1 + x * x))), x);
}

float rvdla_apply_function(const rvdla_function_config* config, float x) {
  const float a = config->a;
  const float b = config->b;
  switch (config->function) {
    case RVDLA_FUNCTION_CLAMP: return real_clamp(x, a, b);
    case RVDLA_FUNCTION_ABS: return real_magnitude(x);
    case RVDLA_FUNCTION_NEG: return -x;
    case RVDLA_FUNCTION_SIGN: return real_magnitude(x) > 0 ? with_sign_of(1, x) : x;
    case RVDLA_FUNCTION_FLOOR: return rvdla_floorf(x);
    case RVDLA_FUNCTION_CEIL: return -rvdla_floorf(-x);
    case RVDLA_FUNCTION_ROUND: return rounded_to_even(x);
    case RVDLA_FUNCTION_TRUNC: return truncated(x);
    case RVDLA_FUNCTION_SQUARE: return x * x;
    case RVDLA_FUNCTION_SQRT: return rvdla_sqrtf(x);
    case RVDLA_FUNCTION_RSQRT: return 1 / rvdla_sqrtf(x);
    case RVDLA_FUNCTION_RECIPROCAL: return 1 / x;
    case RVDLA_FUNCTION_EXP: return rvdla_expf(x);
    case RVDLA_FUNCTION_LOG: return rvdla_logf(x);
    case RVDLA_FUNCTION_SIN: return rvdla_sinf(x);
    case RVDLA_FUNCTION_COS: return rvdla_cosf(x);
    case RVDLA_FUNCTION_TAN: return rvdla_sinf(x) / rvdla_cosf(x);
    case RVDLA_FUNCTION_ATAN: return rvdla_atan2f(x, 1);
    case RVDLA_FUNCTION_ERF: return rvdla_erff(x);
    case RVDLA_FUNCTION_SIGMOID: return rvdla_sigmoidf(x);
    case RVDLA_FUNCTION_TANH: return rvdla_tanhf(x);
    case RVDLA_FUNCTION_LEAKY_RELU: return x < 0 ? a * x : x;
    case RVDLA_FUNCTION_ELU: return b * (x < 0 ? a * rvdla_expm1f(x) : x);
    case RVDLA_FUNCTION_SOFTPLUS: return softplus(x);
    case RVDLA_FUNCTION_SOFTSIGN: return x / (1 + real_magnitude(x));
    case RVDLA_FUNCTION_HARD_SIGMOID: return real_clamp(a * x + b, 0, 1);
    case RVDLA_FUNCTION_HARD_SWISH: return x * real_clamp(x + 3, 0, 6) / 6;
    case RVDLA_FUNCTION_GELU: return 0.5F * x * (1 + rvdla_erff(x * 0.70710678F));
    case RVDLA_FUNCTION_GELU_TANH:
      return 0.5F * x * (1 + rvdla_tanhf(0.79788456F * (x + 0.044715F * x * x * x)));
    case RVDLA_FUNCTION_MISH: return x * rvdla_tanhf(softplus(x));
    case RVDLA_FUNCTION_ASIN: return rvdla_atan2f(x, rvdla_sqrtf((1 - x) * (1 + x)));
    case RVDLA_FUNCTION_ACOS: return rvdla_atan2f(rvdla_sqrtf((1 - x) * (1 + x)), x);
    case RVDLA_FUNCTION_SINH: return hyperbolic_sine(x);
    case RVDLA_FUNCTION_COSH: return (rvdla_expf(x) + rvdla_expf(-x)) / 2;
    case RVDLA_FUNCTION_ASINH: return inverse_hyperbolic_sine(x);
    case RVDLA_FUNCTION_ACOSH: return rvdla_logf(x + rvdla_sqrtf(x - 1) * rvdla_sqrtf(x + 1));
    case RVDLA_FUNCTION_ATANH: return (log_of_one_plus(x) - log_of_one_plus(-x)) / 2;
    default: return __builtin_nanf("");
  }
}

/* By long division, each of whose steps is exact. */
static float truncated_modulus(float x, float y) {
  const float divisor = real_magnitude(y);
  float rest = real_magnitude(x);
  if (!(divisor > 0 && rest < __builtin_inff())) return __builtin_nanf("");
  float multiple = divisor;
  while (multiple <= rest / 2) multiple *= 2;
  while (rest >= divisor) {
    if (rest >= multiple) rest -= multiple;
    multiple /= 2;
  }
  return with_sign_of(rest, x);
}

static float floored_modulus(float x, float y) {
  const float rest = truncated_modulus(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

static float apply_binary(uint32_t operation, float x, float y) {
  switch (operation) {
    case RVDLA_BINARY_ADD: return x + y;
    case RVDLA_BINARY_SUB: return x - y;
    case RVDLA_BINARY_MUL: return x * y;
    case RVDLA_BINARY_MIN: return x < y || __builtin_isnan(x) ? x : y;
    case RVDLA_BINARY_MAX: return x > y || __builtin_isnan(x) ? x : y;
    case RVDLA_BINARY_DIV: return x / y;
    case RVDLA_BINARY_POW: return rvdla_powf(x, y);
    case RVDLA_BINARY_PRELU: return x < 0 ? x * y : x;
    case RVDLA_BINARY_ATAN2: return rvdla_atan2f(x, y);
    case RVDLA_BINARY_FLOOR_MOD: return floored_modulus(x, y);
    case RVDLA_BINARY_TRUNC_MOD: return truncated_modulus(x, y);
    case RVDLA_BINARY_EQUAL: return x == y;
    case RVDLA_BINARY_NOT_EQUAL: return x != y;
    case RVDLA_BINARY_LESS: return x < y;
    case RVDLA_BINARY_LESS_EQUAL: return x <= y;
    case RVDLA_BINARY_KEEP_IF: return y != 0 ? x : 0;
    case RVDLA_BINARY_KEEP_UNLESS: return y != 0 ? 0 : x;
    default: return __builtin_nanf("");
  }
}

static void function_row(rvdla_row row, const void* config) {
  for (; row.length != 0; --row.length) {
    *(float*)row.data[1] = rvdla_apply_function(config, *(const float*)row.data[0]);
    row.data[0] += row.step[0];
    row.data[1] += row.step[1];
  }
}

static void binary_row(rvdla_row row, const void* config) {
  const uint32_t operation = ((const rvdla_binary_config*)config)->operation;
  for (; row.length != 0; --row.length) {
    *(float*)row.data[2] =
        apply_binary(operation, *(const float*)row.data[0], *(const float*)row.data[1]);
    row.data[0] += row.step[0];
    row.data[1] += row.step[1];
    row.data[2] += row.step[2];
  }
}

rvdla_status rvdla_krn_function_f32(const rvdla_tensor* in, const rvdla_function_config* config,
                                    const rvdla_tensor* out) {
  RVDLA_CHECK(is_real(in) && is_real(out), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(shapes_agree(in, out, false), RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(config != NULL && config->function >= RVDLA_FUNCTION_CLAMP &&
                  config->function <= RVDLA_FUNCTION_ATANH,
              RVDLA_BAD_CONFIG);
  const rvdla_tensor* const operands[] = {in, out};
  rvdla_walk(operands, 2, false, function_row, config);
  return RVDLA_OK;
}

rvdla_status rvdla_krn_binary_f32(const rvdla_tensor* first, const rvdla_tensor* second,
                                  const rvdla_binary_config* config, const rvdla_tensor* out) {
  RVDLA_CHECK(is_real(first) && is_real(second) && is_real(out), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(shapes_agree(first, out, true) && shapes_agree(second, out, true),
              RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(config != NULL && config->operation >= RVDLA_BINARY_ADD &&
                  config->operation <= RVDLA_BINARY_KEEP_UNLESS,
              RVDLA_BAD_CONFIG);
  const rvdla_tensor* const operands[] = {first, second, out};
  rvdla_walk(operands, 3, false, binary_row, config);
  return RVDLA_OK;
}
