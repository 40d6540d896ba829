#pragma once

/* One network, M1 * relu(M0 * input), worked out in several ways. */

#include <stdbool.h>

#include "kernels/kernels.h"

typedef struct {
  int32_t* values;
  int32_t rows;
  int32_t columns;
} matrix;

/* A way to multiply 16-bit matrices into sums that wrap at 32 bits. Each row of `inputs` meets each
 * row of the weights. Rows have `padded` terms, of which those past the matrix's own are zero. */
typedef struct {
  int32_t (*padded)(int32_t terms);
  /* Returns what `multiply` needs of [outputs][padded] weights, for this many rows of inputs. */
  void* (*prepare)(const rvdla_tensor* weights, int32_t rows);
  rvdla_status (*multiply)(const void* prepared, const rvdla_tensor* inputs,
                           const rvdla_tensor* sums);
} narrow_multiplier;

extern const narrow_multiplier with_packed_dot_product, with_accelerator;

/* A layer's weights as 16-bit limbs, and the memory that its products need. */
typedef struct {
  const narrow_multiplier* multiplier;
  void* weights[2];       /* The upper limb is NULL if it is all zeros. */
  rvdla_tensor inputs[2]; /* [rows][padded] */
  rvdla_tensor carries;   /* [rows][outputs] */
  bool wide_inputs;       /* In the last product. */
} limb_layer;

limb_layer prepare_limbs(const narrow_multiplier* multiplier, const matrix* weights, int32_t rows);

/* `inputs` is [rows][terms], and `sums` [rows][outputs]. Exact for any values, modulo 2^32. */
rvdla_status multiply_limbs(limb_layer* layer, const matrix* inputs, const matrix* sums);

/* Zeroed. It exits if there is no room. */
void* allocate(uint32_t count, uint32_t size);

static inline rvdla_tensor tensor_of(void* data, int32_t rows, int32_t columns, uint32_t type) {
  return rvdla_hlp_dense((rvdla_tensor){
      .data = data, .rank = 2, .shape = {(uint32_t)rows, (uint32_t)columns}, .element_type = type});
}
