#pragma once

/* Calls a kernel by its number in spec/kernels.toml, and the type of its first operand. The
 * operands are its inputs and then its outputs. An unknown kernel gives RVDLA_BAD_LOADABLE. */

#include "kernels/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

rvdla_status rvdla_krn_call(uint32_t kernel, const rvdla_tensor* operands, uint32_t count,
                            const void* config);

/* The part of that for the kernels that came with version 2 of the loadable. Firmware that needs
 * none of them can leave them out, by defining this itself. */
rvdla_status rvdla_krn_call_version_2(uint32_t kernel, const rvdla_tensor* operands, uint32_t count,
                                      const void* config);

/* For the two of them. */
#define RVDLA_KERNEL_KEY(kernel, type) ((kernel) * (RVDLA_TYPE_SA16 + 1) + (type))
#define RVDLA_KERNEL_CASE(kernel, type, operand_count, call) \
  case RVDLA_KERNEL_KEY(kernel, type):                       \
    return count == (operand_count) ? (call) : RVDLA_BAD_LOADABLE;

#ifdef __cplusplus
}
#endif
