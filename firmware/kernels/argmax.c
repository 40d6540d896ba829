#include "kernels/common.h"

rvdla_status rvdla_krn_argmax_fx16(const rvdla_tensor* in, uint32_t* index) {
  if (!is_tensor(in, 1, RVDLA_TYPE_FX16) || in->shape[0] == 0) return RVDLA_BAD_TENSOR;
  const int16_t* const values = in->data;
  const int16_t* best = values;
  for (const int16_t* value = values; value != values + in->shape[0]; ++value) {
    if (*value > *best) best = value;
  }
  *index = (uint32_t)(best - values);
  return RVDLA_OK;
}
