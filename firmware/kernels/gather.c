/* Takes positions along an axis: out[outer][i][inner] = in[outer][indices[i]][inner]. */

#include "kernels/reals.h"

/* The widest unit in which runs of this length at these addresses can be copied. */
static uint32_t widest_unit(const void* from, const void* to, uint32_t run) {
  const uintptr_t bits = (uintptr_t)from | (uintptr_t)to | run;
  if (bits % 4 == 0) return 4;
  return bits % 2 == 0 ? 2 : 1;
}

RVDLA_SPECIALISED void gather_runs(uint32_t unit, const rvdla_tensor* in, const int32_t* indices,
                                   uint32_t run, const rvdla_tensor* out) {
  const int32_t size = (int32_t)in->shape[2];
  const uint32_t count = out->shape[2];
  const char* plane = in->data;
  char* to = out->data;
  for (uint32_t outer = in->shape[0] * in->shape[1]; outer != 0; --outer, plane += size * run) {
    for (uint32_t i = 0; i < count; ++i) {
      const char* from = plane + (indices[i] < 0 ? indices[i] + size : indices[i]) * run;
      for (const char* end = from + run; from != end; from += unit, to += unit)
        store_word(to, load_word(from, unit), unit);
    }
  }
}

/* The axis is dimension 2. Negative indices count from its end. */
rvdla_status rvdla_krn_gather(const rvdla_tensor* in, const rvdla_tensor* indices,
                              const rvdla_tensor* out) {
  RVDLA_CHECK(is_dense(in) && is_dense(indices) && is_dense(out) &&
                  indices->element_type == RVDLA_TYPE_INT32 &&
                  out->element_type == in->element_type,
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(out->shape[0] == in->shape[0] && out->shape[1] == in->shape[1] &&
                  out->shape[2] == rvdla_hlp_elements(indices) && out->shape[3] == in->shape[3],
              RVDLA_SHAPE_MISMATCH);
  const int32_t* positions = indices->data;
  const int32_t size = (int32_t)in->shape[2];
  for (uint32_t i = 0; i < out->shape[2]; ++i)
    RVDLA_CHECK(positions[i] >= -size && positions[i] < size, RVDLA_BAD_INDEX);

  const uint32_t run = in->shape[3] * rvdla_hlp_element_bytes(in);
  switch (widest_unit(in->data, out->data, run)) {
    case 4: gather_runs(4, in, positions, run, out); break;
    case 2: gather_runs(2, in, positions, run, out); break;
    default: gather_runs(1, in, positions, run, out);
  }
  return RVDLA_OK;
}
