/* Sums of 16-bit elements, and of their products, as TensorFlow Lite rounds them. */

#include "kernels/steps.h"

/* Sums each column of a matrix, in 32 bits. */
rvdla_status rvdla_krn_wide_sum_sa16(const rvdla_tensor* in, const rvdla_scale* scale,
                                     const rvdla_tensor* out) {
  RVDLA_CHECK(is_packed(in, RVDLA_TYPE_SA16) && is_packed(out, RVDLA_TYPE_SA16), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(scale != NULL && is_scale(scale), RVDLA_BAD_CONFIG);
  const uint32_t columns = in->shape[3];
  const uint32_t count = rvdla_hlp_elements(in);
  RVDLA_CHECK(rvdla_hlp_elements(out) == columns, RVDLA_SHAPE_MISMATCH);
  const bounds within = bounds_of(out, whole_range(RVDLA_TYPE_SA16));
  const int16_t* x = in->data;
  int16_t* y = out->data;
  for (uint32_t column = 0; column < columns; ++column) {
    int32_t sum = 0;
    for (uint32_t at = column; at < count; at += columns)
      sum = wrapping_sum(sum, x[at] - in->zero_point);
    y[column] = (int16_t)bounded(rescale(sum, *scale), &within);
  }
  return RVDLA_OK;
}

/* [batch][rows][terms] by [batch][columns][terms], in 64 bits. No operand has a zero point. */
rvdla_status rvdla_krn_wide_matmul_sa16(const rvdla_tensor* left, const rvdla_tensor* right,
                                        const rvdla_scale* scale, const rvdla_tensor* out) {
  RVDLA_CHECK(is_packed(left, RVDLA_TYPE_SA16) && is_packed(right, RVDLA_TYPE_SA16) &&
                  is_packed(out, RVDLA_TYPE_SA16),
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(scale != NULL && is_scale(scale) && scale->exponent <= 15, RVDLA_BAD_CONFIG);
  RVDLA_CHECK(left->zero_point == 0 && right->zero_point == 0 && out->zero_point == 0,
              RVDLA_BAD_FORMAT);
  const uint32_t batch = out->shape[0] * out->shape[1];
  const uint32_t rows = out->shape[2];
  const uint32_t columns = out->shape[3];
  const uint32_t terms = left->shape[3];
  RVDLA_CHECK(rvdla_hlp_elements(left) == batch * rows * terms &&
                  rvdla_hlp_elements(right) == batch * columns * terms,
              RVDLA_SHAPE_MISMATCH);
  const bounds within = bounds_of(out, whole_range(RVDLA_TYPE_SA16));
  int16_t* y = out->data;
  for (uint32_t row = 0; row < batch * rows; ++row) {
    const int16_t* a = (const int16_t*)left->data + row * terms;
    const int16_t* b = (const int16_t*)right->data + row / rows * columns * terms;
    for (uint32_t column = 0; column < columns; ++column, b += terms) {
      int64_t sum = 0;
      for (uint32_t i = 0; i < terms; ++i) sum += a[i] * b[i];
      *y++ = (int16_t)bounded(rescale_wide_sum(sum, *scale), &within);
    }
  }
  return RVDLA_OK;
}
