#pragma once

/* The sums of products that convolutions are made of, and their way to elements. */

#include "kernels/rounding.h"

/* The part of a window that lies on the input, as rows of runs. Steps are in bytes. */
typedef struct {
  int32_t rows;
  int32_t runs;
  int32_t length; /* Of a run, in elements. */
  int32_t input_row_step;
  int32_t input_run_step;
  int32_t weight_row_step;
  int32_t weight_run_step;
  int32_t pixel_step;  /* To the patch of the next output pixel. */
  int32_t output_step; /* To the weights of the next output channel. */
  int32_t input_zero_point;
  int32_t weight_zero_point;
} rvdla_patch;

/* The sums of up to two pixels, for a chunk of output channels. */
enum { CHUNK_OUTPUTS = 32, BLOCK_OUTPUTS = 4 };
typedef union {
  int32_t narrow[2][CHUNK_OUTPUTS]; /* sa8 */
  int64_t wide[2][CHUNK_OUTPUTS];   /* fx16 */
} rvdla_sums;

typedef void rvdla_sum_function(const rvdla_patch* patch, const char* input, const char* weights,
                                int32_t outputs, rvdla_sums* sums);

/* For one pixel and for two. They take outputs BLOCK_OUTPUTS at a time, weights with no zero point,
 * and at most MAX_BLOCK_TERMS products. */
enum { MAX_BLOCK_TERMS = 65535 };
typedef struct {
  rvdla_sum_function* blocks[2];
} rvdla_summers;

RVDLA_LIBRARY extern const rvdla_summers rvdla_summers_fx16, rvdla_summers_fx16_xdot;
RVDLA_LIBRARY extern const rvdla_summers rvdla_summers_sa8, rvdla_summers_sa8_xdot;

/* One sum, with nothing blocked. */
RVDLA_SPECIALISED int64_t plain_sum(const rvdla_patch* patch, const char* input,
                                    const char* weights, uint32_t type) {
  const int32_t size = size_of_type(type);
  const int32_t input_zero = patch->input_zero_point;
  const int32_t weight_zero = patch->weight_zero_point;
  int64_t wide = 0;
  uint32_t narrow = 0;
  for (int32_t row = 0; row < patch->rows; ++row) {
    for (int32_t run = 0; run < patch->runs; ++run) {
      const char* x = input + row * patch->input_row_step + run * patch->input_run_step;
      const char* w = weights + row * patch->weight_row_step + run * patch->weight_run_step;
      for (const char* end = x + patch->length * size; x != end; x += size, w += size) {
        if (type == RVDLA_TYPE_SA8) {
          narrow += (uint32_t)((load_element(x, type) - input_zero) *
                               (load_element(w, type) - weight_zero));
        } else {
          const int32_t product = load_element(x, type) * load_element(w, type);
          wide += product;
        }
      }
    }
  }
  return type == RVDLA_TYPE_SA8 ? (int32_t)narrow : wide;
}

/* What comes after a convolution's sums. */
typedef struct {
  const int32_t* bias;
  const rvdla_scale* scales; /* sa8 */
  int32_t scale_step;        /* 0 if all the outputs share one. */
  int32_t shift;             /* fx16 */
  bounds within;
} finisher;

/* Checks all of a convolution but its window. `scales` is NULL in fx16. */
static inline rvdla_status prepare_finisher(const rvdla_tensor* in, const rvdla_tensor* weights,
                                            const rvdla_tensor* bias, const rvdla_tensor* scales,
                                            const rvdla_window_config* config,
                                            const rvdla_tensor* out, finisher* result) {
  const uint32_t type = in->element_type;
  const uint32_t outputs = out->shape[2];
  RVDLA_CHECK(is_tensor(weights, 4, type) && is_tensor(bias, 1, RVDLA_TYPE_INT32),
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(is_range(&config->range, type), RVDLA_BAD_CONFIG);
  RVDLA_CHECK(weights->shape[0] == outputs && bias->shape[0] == outputs &&
                  weights->shape[1] == config->window.kernel_height &&
                  weights->shape[2] == config->window.kernel_width,
              RVDLA_SHAPE_MISMATCH);
  *result = (finisher){.bias = bias->data, .within = bounds_of(out, config->range)};
  if (type == RVDLA_TYPE_FX16) {
    result->shift = bias->fractional_bits - out->fractional_bits;
    RVDLA_CHECK(bias->fractional_bits == in->fractional_bits + weights->fractional_bits &&
                    result->shift >= 0 && result->shift <= 47,
                RVDLA_BAD_FORMAT);
    return RVDLA_OK;
  }
  RVDLA_CHECK(is_tensor(scales, 2, RVDLA_TYPE_INT32) && scales->mem_stride[0] == 2,
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(scales->shape[1] == 2 && (scales->shape[0] == 1 || scales->shape[0] == outputs),
              RVDLA_SHAPE_MISMATCH);
  result->scales = scales->data;
  result->scale_step = scales->shape[0] != 1;
  for (uint32_t i = 0; i < scales->shape[0]; ++i)
    RVDLA_CHECK(is_scale(&result->scales[i]), RVDLA_BAD_FORMAT);
  return RVDLA_OK;
}

RVDLA_SPECIALISED int32_t finish_sum(int64_t sum, int32_t output, const finisher* how,
                                     uint32_t type) {
  if (type == RVDLA_TYPE_SA8) {
    const int32_t total = (int32_t)((uint32_t)sum + (uint32_t)how->bias[output]);
    return bounded(rescale(total, how->scales[output & -how->scale_step]), &how->within);
  }
  const int64_t in_48_bits = (int64_t)((uint64_t)(sum + how->bias[output]) << 16) >> 16;
  return bounded(shift_wide(in_48_bits, how->shift), &how->within);
}
