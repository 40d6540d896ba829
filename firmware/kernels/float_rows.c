/* What works along an axis, in floating point. The operands are dense. */

#include "kernels/reals.h"

static rvdla_status check_real_rows(const rvdla_tensor* in, const rvdla_tensor* out) {
  RVDLA_CHECK(is_real(in) && is_dense(in) && is_real(out) && is_dense(out), RVDLA_BAD_TENSOR);
  return RVDLA_OK;
}

/* `in` is [outer][a][b][inner], and a and b are reduced. */
rvdla_status rvdla_krn_reduce_f32(const rvdla_tensor* in, const rvdla_reduce_config* config,
                                  const rvdla_tensor* out) {
  RVDLA_TRY(check_real_rows(in, out));
  const uint32_t count = in->shape[1] * in->shape[2];
  const uint32_t inner = in->shape[3];
  RVDLA_CHECK(rvdla_hlp_elements(out) == in->shape[0] * inner, RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(config != NULL && config->reduction >= RVDLA_REDUCTION_SUM &&
                  config->reduction <= RVDLA_REDUCTION_PRODUCT,
              RVDLA_BAD_CONFIG);
  const bool multiplies = config->reduction == RVDLA_REDUCTION_PRODUCT;
  float* result = out->data;
  for (uint32_t outer = 0; outer < in->shape[0]; ++outer) {
    for (uint32_t i = 0; i < inner; ++i) {
      const float* first = (const float*)in->data + outer * count * inner + i;
      float total = first[0];
      for (uint32_t n = 1; n < count; ++n)
        total = multiplies ? total * first[n * inner] : total + first[n * inner];
      *result++ = config->reduction == RVDLA_REDUCTION_MEAN ? total / (float)count : total;
    }
  }
  return RVDLA_OK;
}

rvdla_status rvdla_krn_softmax_f32(const rvdla_tensor* in, const rvdla_gain_config* config,
                                   const rvdla_tensor* out) {
  RVDLA_TRY(check_real_rows(in, out));
  RVDLA_CHECK(shapes_agree(in, out, false), RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(config != NULL && config->gain > 0, RVDLA_BAD_CONFIG);
  const uint32_t length = in->shape[3];
  const uint32_t end = rvdla_hlp_elements(in);
  for (uint32_t start = 0; start < end; start += length) {
    const float* row = (const float*)in->data + start;
    float* result = (float*)out->data + start;
    float largest = row[0];
    for (uint32_t i = 1; i < length; ++i) {
      if (row[i] > largest) largest = row[i];
    }
    float sum = 0;
    for (uint32_t i = 0; i < length; ++i) {
      result[i] = rvdla_expf((row[i] - largest) * config->gain);
      sum += result[i];
    }
    for (uint32_t i = 0; i < length; ++i) result[i] /= sum;
  }
  return RVDLA_OK;
}

/* A row of zeros stays so. */
rvdla_status rvdla_krn_l2_normalize_f32(const rvdla_tensor* in, const rvdla_tensor* out) {
  RVDLA_TRY(check_real_rows(in, out));
  RVDLA_CHECK(shapes_agree(in, out, false), RVDLA_SHAPE_MISMATCH);
  const uint32_t length = in->shape[3];
  const uint32_t end = rvdla_hlp_elements(in);
  for (uint32_t start = 0; start < end; start += length) {
    const float* row = (const float*)in->data + start;
    float* result = (float*)out->data + start;
    float sum = 0;
    for (uint32_t i = 0; i < length; ++i) sum += row[i] * row[i];
    const float norm = sum != 0 ? rvdla_sqrtf(sum) : 1;
    for (uint32_t i = 0; i < length; ++i) result[i] = row[i] / norm;
  }
  return RVDLA_OK;
}
