#pragma once

/* What the kernels work on. */

#include <stddef.h>
#include <stdint.h>

#include "drivers/status.h"
#include "spec/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Emitted C carries its own copy of the library, and makes that weak. */
#ifndef RVDLA_LIBRARY
#define RVDLA_LIBRARY
#endif

/* A view of memory. The real value of an fx16 or int32 element is element / 2^fractional_bits, and
 * that of an sa8 or sa16 element is (element - zero_point) * scale. */
typedef struct {
  void* data;
  uint32_t rank;
  uint32_t shape[RVDLA_TENSOR_MAX_RANK];
  int32_t mem_stride[RVDLA_TENSOR_MAX_RANK]; /* In elements. */
  uint32_t element_type;                     /* A RVDLA_TYPE value. */
  int32_t fractional_bits;
  float scale;
  int32_t zero_point;
} rvdla_tensor;

#define RVDLA_RANGE_FX16 \
  { INT16_MIN, INT16_MAX }
#define RVDLA_RANGE_SA8 \
  { INT8_MIN, INT8_MAX }

/* Kernels add to this for each result that does not fit its type. */
RVDLA_LIBRARY extern uint32_t rvdla_saturations;

static inline uint32_t rvdla_hlp_element_bytes(const rvdla_tensor* tensor) {
  if (tensor->element_type == RVDLA_TYPE_SA8) return 1;
  if (tensor->element_type == RVDLA_TYPE_FX16 || tensor->element_type == RVDLA_TYPE_SA16) return 2;
  return 4;
}

static inline uint32_t rvdla_hlp_elements(const rvdla_tensor* tensor) {
  uint32_t count = 1;
  for (uint32_t i = 0; i < tensor->rank; ++i) count *= tensor->shape[i];
  return count;
}

static inline uint32_t rvdla_hlp_dense_bytes(const rvdla_tensor* tensor) {
  return rvdla_hlp_elements(tensor) * rvdla_hlp_element_bytes(tensor);
}

/* Sets the strides of a tensor whose elements are consecutive. */
static inline rvdla_tensor rvdla_hlp_dense(rvdla_tensor tensor) {
  int32_t stride = 1;
  for (uint32_t i = tensor.rank; i-- > 0;) {
    tensor.mem_stride[i] = stride;
    stride *= (int32_t)tensor.shape[i];
  }
  return tensor;
}

/* A view of `count` positions along one dimension. A kernel that writes to it leaves its results in
 * place in the whole tensor. A slice that does not fit has no data, which every kernel refuses. */
RVDLA_LIBRARY rvdla_tensor rvdla_hlp_slice(const rvdla_tensor* tensor, uint32_t dimension,
                                           uint32_t first, uint32_t count);

/* A positive factor, to 31 bits, as TensorFlow Lite rounds it. Below 2^-32 it becomes zero. */
RVDLA_LIBRARY rvdla_scale rvdla_hlp_scale(double factor);

#ifdef __cplusplus
}
#endif
