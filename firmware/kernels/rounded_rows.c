/* Rounds each row to 8 bits, at a scale that just holds that row and zero, and gives the values
 * that those bits stand for. A symmetric row has 127 steps on each side of zero. Any other has 255
 * in all. */

#include "kernels/steps.h"

static int32_t nearest_integer(float x) { return (int32_t)(has_sign_bit(x) ? x - 0.5F : x + 0.5F); }

static void round_real_row(const float* x, uint32_t length, bool symmetric, float* y) {
  float low = 0;
  float high = 0;
  for (uint32_t i = 0; i < length; ++i) {
    if (x[i] < low) low = x[i];
    if (x[i] > high) high = x[i];
  }
  const int32_t levels = symmetric ? INT8_MAX : UINT8_MAX;
  const float larger = high > -low ? high : -low;
  const float span = symmetric ? larger : high - low;
  const bool has_steps = span > 1e-30F && span < 1e30F;
  const float steps_in_one = has_steps ? (float)levels / span : 0;
  const float step = span / (float)levels;
  int32_t least = -INT8_MAX;
  if (has_steps && !symmetric) least = nearest_integer(low * steps_in_one);
  const int32_t most = symmetric ? INT8_MAX : least + UINT8_MAX;
  for (uint32_t i = 0; i < length; ++i) {
    y[i] = x[i];
    if (has_steps && !__builtin_isnan(x[i]))
      y[i] = (float)limited(nearest_integer(x[i] * steps_in_one), least, most) * step;
  }
}

static void round_fx16_row(const int16_t* x, uint32_t length, bool symmetric, int16_t* y) {
  enum { INVERSE_BITS = 40, STEP_BITS = 14 };
  int32_t low = 0;
  int32_t high = 0;
  for (uint32_t i = 0; i < length; ++i) {
    if (x[i] < low) low = x[i];
    if (x[i] > high) high = x[i];
  }
  const int32_t levels = symmetric ? INT8_MAX : UINT8_MAX;
  const int32_t larger = high > -low ? high : -low;
  const int32_t span = symmetric ? larger : high - low;
  const int64_t inverse = span != 0 ? ((int64_t)levels << INVERSE_BITS) / span : 0;
  const int64_t half = INT64_C(1) << (INVERSE_BITS - 1);
  const int32_t step = (span << STEP_BITS) / levels;
  const int32_t least = symmetric ? -INT8_MAX : (int32_t)((low * inverse + half) >> INVERSE_BITS);
  const int32_t most = symmetric ? INT8_MAX : least + UINT8_MAX;
  for (uint32_t i = 0; i < length; ++i) {
    const int32_t steps = limited((int32_t)((x[i] * inverse + half) >> INVERSE_BITS), least, most);
    y[i] = (int16_t)saturate_16((steps * step + (1 << (STEP_BITS - 1))) >> STEP_BITS);
  }
}

static rvdla_status round_rows(const rvdla_tensor* in, bool symmetric, const rvdla_tensor* out) {
  const bool of_reals = is_packed(in, RVDLA_TYPE_F32);
  RVDLA_CHECK((of_reals || is_packed(in, RVDLA_TYPE_FX16)) && is_packed(out, in->element_type),
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(shapes_agree(in, out, false), RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(of_reals || same_format(in, out), RVDLA_BAD_FORMAT);
  const uint32_t length = in->shape[3];
  for (uint32_t at = 0; at < rvdla_hlp_elements(in); at += length) {
    if (of_reals) {
      round_real_row((const float*)in->data + at, length, symmetric, (float*)out->data + at);
    } else {
      round_fx16_row((const int16_t*)in->data + at, length, symmetric, (int16_t*)out->data + at);
    }
  }
  return RVDLA_OK;
}

rvdla_status rvdla_krn_round_symmetric(const rvdla_tensor* in, const rvdla_tensor* out) {
  return round_rows(in, true, out);
}

rvdla_status rvdla_krn_round_asymmetric(const rvdla_tensor* in, const rvdla_tensor* out) {
  return round_rows(in, false, out);
}
