#include "kernels/dispatch.h"

#include "kernels/kernels.h"
#include "spec/kernel_functions.h"

rvdla_status rvdla_krn_call(uint32_t kernel, const rvdla_tensor* operands, uint32_t count,
                            const void* config) {
  switch (RVDLA_KERNEL_KEY(kernel, operands->element_type)) {
    RVDLA_KERNEL_CALLS_1(RVDLA_KERNEL_CASE)
    default: return rvdla_krn_call_version_2(kernel, operands, count, config);
  }
}
