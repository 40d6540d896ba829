#pragma once

/* Layers that run on the core. They agree with the accelerator bit for bit; docs/arithmetic.md
 * states the rounding. Arguments are the inputs, then the configuration, then the outputs. */

#include <stdint.h>

#include "drivers/status.h"
#include "spec/commands.h"

#define RVDLA_MAX_RANK 4

typedef struct {
  void* data;
  uint32_t rank;
  uint32_t shape[RVDLA_MAX_RANK];
  int32_t mem_stride[RVDLA_MAX_RANK]; /* In elements. That of the last dimension must be 1. */
  uint32_t element_type;              /* A RVDLA_TYPE value. */
  uint32_t fractional_bits;
} rvdla_tensor;

typedef struct {
  rvdla_window window;
  uint32_t groups;
  int16_t output_min;
  int16_t output_max;
} rvdla_conv2d_config;

typedef struct {
  rvdla_window window;
  int16_t output_min;
  int16_t output_max;
} rvdla_pool_config;

/* Sets the strides of a tensor whose elements are consecutive. */
static inline rvdla_tensor rvdla_hlp_dense(rvdla_tensor tensor) {
  int32_t stride = 1;
  for (uint32_t i = tensor.rank; i-- > 0;) {
    tensor.mem_stride[i] = stride;
    stride *= (int32_t)tensor.shape[i];
  }
  return tensor;
}

/* in: [y][x][channel]. weights: [output][ky][kx][input / groups]. bias: an int32 for each output,
 * with the fractional bits of `in` and `weights` together. */
rvdla_status rvdla_krn_conv2d_nhwc_fx16(const rvdla_tensor* in, const rvdla_tensor* weights,
                                        const rvdla_tensor* bias, const rvdla_conv2d_config* config,
                                        const rvdla_tensor* out);

/* Each window must hold at least one input pixel. */
rvdla_status rvdla_krn_maxpool_nhwc_fx16(const rvdla_tensor* in, const rvdla_pool_config* config,
                                         const rvdla_tensor* out);
rvdla_status rvdla_krn_avepool_nhwc_fx16(const rvdla_tensor* in, const rvdla_pool_config* config,
                                         const rvdla_tensor* out);

/* The position of the first of the largest elements of a vector. */
rvdla_status rvdla_krn_argmax_fx16(const rvdla_tensor* in, uint32_t* index);
