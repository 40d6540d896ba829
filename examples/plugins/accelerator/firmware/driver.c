/* Runs the layers that platform.txtpb claims. */

#include "pool.h"
#include "runtime/plugins.h"

static rvdla_status run_layer(uint32_t kernel, const rvdla_tensor* operands, uint32_t count,
                              const void* config) {
  if (kernel != RVDLA_KERNEL_MAXPOOL || count != 2) return RVDLA_BAD_LOADABLE;
  const rvdla_tensor* in = &operands[0];
  const rvdla_tensor* out = &operands[1];
  pool_start(in->data, in->shape[0], in->shape[1], in->shape[2], out->data);
  const rvdla_status status = pool_wait();

  /* The unit has no clamp, so the core applies an activation that was fused with the layer. */
  const rvdla_range range = ((const rvdla_window_config*)config)->range;
  if (range.min == INT16_MIN && range.max == INT16_MAX) return status;
  int16_t* elements = out->data;
  for (uint32_t i = rvdla_hlp_elements(out); i-- > 0;) {
    if (elements[i] < range.min) elements[i] = range.min;
    if (elements[i] > range.max) elements[i] = range.max;
  }
  return status;
}

RVDLA_DRIVER(pool, run_layer)
