/* Statistics along an axis, in floating point. `in` is [outer][a][b][inner], and the axis is a and
 * b together. */

#include "kernels/reals.h"

static bool is_dense_real(const rvdla_tensor* tensor) {
  return is_real(tensor) && is_dense(tensor);
}

/* out = (in - mean) * inverse, where inverse = 1 / sqrt(variance + epsilon). */
rvdla_status rvdla_krn_standardise_f32(const rvdla_tensor* in, const rvdla_epsilon_config* config,
                                       const rvdla_tensor* out, const rvdla_tensor* means,
                                       const rvdla_tensor* inverses) {
  RVDLA_CHECK(
      is_dense_real(in) && is_dense_real(out) && is_dense_real(means) && is_dense_real(inverses),
      RVDLA_BAD_TENSOR);
  const uint32_t count = in->shape[1] * in->shape[2];
  const uint32_t inner = in->shape[3];
  const uint32_t rows = in->shape[0] * inner;
  RVDLA_CHECK(shapes_agree(in, out, false) && rvdla_hlp_elements(means) == rows &&
                  rvdla_hlp_elements(inverses) == rows,
              RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(config != NULL, RVDLA_BAD_CONFIG);
  for (uint32_t row = 0; row < rows; ++row) {
    const uint32_t start = row / inner * count * inner + row % inner;
    const float* x = (const float*)in->data + start;
    float* y = (float*)out->data + start;
    float sum = 0;
    for (uint32_t n = 0; n < count; ++n) sum += x[n * inner];
    const float mean = sum / (float)count;
    float squares = 0;
    for (uint32_t n = 0; n < count; ++n) {
      y[n * inner] = x[n * inner] - mean;
      squares += y[n * inner] * y[n * inner];
    }
    const float inverse = 1 / rvdla_sqrtf(squares / (float)count + config->epsilon);
    for (uint32_t n = 0; n < count; ++n) y[n * inner] *= inverse;
    ((float*)means->data)[row] = mean;
    ((float*)inverses->data)[row] = inverse;
  }
  return RVDLA_OK;
}

/* The positions of the largest or least elements, best first, and of equal ones the first. `out` is
 * [outer][1][k][inner]. */
rvdla_status rvdla_krn_top_k_f32(const rvdla_tensor* in, const rvdla_reduce_config* config,
                                 const rvdla_tensor* out) {
  RVDLA_CHECK(is_dense_real(in) && is_dense(out) && out->element_type == RVDLA_TYPE_INT32,
              RVDLA_BAD_TENSOR);
  const uint32_t count = in->shape[1] * in->shape[2];
  const uint32_t inner = in->shape[3];
  const uint32_t k = out->shape[2];
  RVDLA_CHECK(
      out->shape[0] == in->shape[0] && out->shape[1] == 1 && k <= count && out->shape[3] == inner,
      RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(config != NULL && (config->reduction == RVDLA_REDUCTION_MAX ||
                                 config->reduction == RVDLA_REDUCTION_MIN),
              RVDLA_BAD_CONFIG);
  const bool largest = config->reduction == RVDLA_REDUCTION_MAX;
  for (uint32_t row = 0; row < in->shape[0] * inner; ++row) {
    const float* x = (const float*)in->data + row / inner * count * inner + row % inner;
    uint32_t* best = (uint32_t*)out->data + row / inner * k * inner + row % inner;
    for (uint32_t n = 0; n < count; ++n) {
      uint32_t place = n < k ? n : k;
      for (; place != 0; --place) {
        const uint32_t rival = best[(place - 1) * inner];
        const bool wins =
            largest ? x[n * inner] > x[rival * inner] : x[n * inner] < x[rival * inner];
        if (!wins) break;
        if (place < k) best[place * inner] = rival;
      }
      if (place < k) best[place * inner] = n;
    }
  }
  return RVDLA_OK;
}
