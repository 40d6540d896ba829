#include "kernels/common.h"

uint32_t rvdla_saturations;

rvdla_tensor rvdla_hlp_slice(const rvdla_tensor* tensor, uint32_t dimension, uint32_t first,
                             uint32_t count) {
  rvdla_tensor slice = *tensor;
  if (tensor->data == NULL || dimension >= tensor->rank || dimension >= RVDLA_TENSOR_MAX_RANK ||
      first > tensor->shape[dimension] || count > tensor->shape[dimension] - first) {
    slice.data = NULL;
    return slice;
  }
  slice.data = advanced(tensor, tensor->data, (int32_t)first * tensor->mem_stride[dimension]);
  slice.shape[dimension] = count;
  return slice;
}

rvdla_scale rvdla_hlp_scale(double factor) {
  const union {
    double real;
    uint64_t bits;
  } number = {factor};
  const uint64_t one = UINT64_C(1) << 52;
  const uint32_t rounded = (uint32_t)((((number.bits & (one - 1)) | one) + (1U << 21)) >> 22);
  const uint32_t carry = rounded >> 31;
  const int32_t exponent = (int32_t)(number.bits >> 52 & 0x7ff) - 1022 + (int32_t)carry;
  if (exponent < -31) return (rvdla_scale){0, 0};
  return (rvdla_scale){(int32_t)(rounded >> carry), exponent > 31 ? 31 : exponent};
}

/* Dimensions that follow on in every operand are merged, unless rows must stay whole. */
void rvdla_walk(const rvdla_tensor* const* operands, uint32_t count, bool whole_rows,
                rvdla_row_function function, const void* context) {
  const rvdla_tensor* out = operands[count - 1];
  uint32_t sizes[RVDLA_TENSOR_MAX_RANK] = {1, 1, 1, 1}; /* Innermost first. */
  int32_t steps[RVDLA_TENSOR_MAX_RANK][RVDLA_ROW_OPERANDS] = {{0}};
  uint32_t loops = 0;
  for (uint32_t dimension = out->rank; dimension-- > 0;) {
    if (out->shape[dimension] == 1 && !(whole_rows && loops == 0)) continue;
    bool merges = loops > (whole_rows ? 1U : 0U);
    for (uint32_t i = 0; i < count; ++i) {
      const rvdla_tensor* operand = operands[i];
      steps[loops][i] =
          operand->shape[dimension] == 1
              ? 0
              : operand->mem_stride[dimension] * (int32_t)rvdla_hlp_element_bytes(operand);
      merges = merges && steps[loops][i] == steps[loops - 1][i] * (int32_t)sizes[loops - 1];
    }
    loops += !merges;
    sizes[loops - 1] *= out->shape[dimension];
  }

  rvdla_row row = {.length = sizes[0]};
  for (uint32_t i = 0; i < count; ++i) row.step[i] = steps[0][i];
  for (int32_t a = 0; a < (int32_t)sizes[3]; ++a) {
    for (int32_t b = 0; b < (int32_t)sizes[2]; ++b) {
      for (int32_t c = 0; c < (int32_t)sizes[1]; ++c) {
        for (uint32_t i = 0; i < count; ++i) {
          row.data[i] =
              (char*)operands[i]->data + a * steps[3][i] + b * steps[2][i] + c * steps[1][i];
        }
        function(row, context);
      }
    }
  }
}
