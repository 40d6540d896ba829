#include "kernels/dispatch.h"
#include "spec/kernel_functions.h"

rvdla_status rvdla_krn_call_version_2(uint32_t kernel, const rvdla_tensor* operands, uint32_t count,
                                      const void* config) {
  switch (RVDLA_KERNEL_KEY(kernel, operands->element_type)) {
    RVDLA_KERNEL_CALLS_2(RVDLA_KERNEL_CASE)
    default: return RVDLA_BAD_LOADABLE;
  }
}
