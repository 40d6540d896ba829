/* 32-bit products from 16-bit multipliers. With x = x0 + 2^16 x1, and both limbs signed,
 *
 *   x w = x0 w0 + 2^16 (x0 w1 + x1 w0)   modulo 2^32,
 *
 * so there is one pass, and one more for each side that has a value beyond 16 bits. */

#include <string.h>

#include "classifier/classifier.h"
#include "kernels/common.h"
#include "ladder/ladder.h"

void* allocate(uint32_t count, uint32_t size) {
  void* memory = allocate_matrix((int32_t)count, (int32_t)(size + 3) / 4);
  return memset(memory, 0, count * size);
}

static rvdla_tensor allocate_tensor(int32_t rows, int32_t columns, uint32_t type) {
  rvdla_tensor tensor = tensor_of(NULL, rows, columns, type);
  tensor.data = allocate((uint32_t)rows, (uint32_t)columns * rvdla_hlp_element_bytes(&tensor));
  return tensor;
}

/* Returns whether any upper limb is not zero. */
static bool split(const matrix* whole, const rvdla_tensor* limbs) {
  const int32_t* value = whole->values;
  uint32_t uppers = 0;
  for (int32_t row = 0; row < whole->rows; ++row) {
    int16_t* lower = (int16_t*)limbs[0].data + row * limbs[0].mem_stride[0];
    int16_t* upper = (int16_t*)limbs[1].data + row * limbs[1].mem_stride[0];
    for (const int32_t* end = value + whole->columns; value != end; ++value) {
      const uint32_t rest = ((uint32_t)*value + 0x8000) >> 16;
      *lower++ = (int16_t)*value;
      *upper++ = (int16_t)rest;
      uppers |= rest;
    }
  }
  return uppers != 0;
}

limb_layer prepare_limbs(const narrow_multiplier* multiplier, const matrix* weights, int32_t rows) {
  const int32_t padded = multiplier->padded(weights->columns);
  limb_layer layer = {.multiplier = multiplier,
                      .carries = allocate_tensor(rows, weights->rows, RVDLA_TYPE_INT32)};
  rvdla_tensor limbs[2];
  for (int i = 0; i < 2; ++i) {
    limbs[i] = allocate_tensor(weights->rows, padded, RVDLA_TYPE_FX16);
    layer.inputs[i] = allocate_tensor(rows, padded, RVDLA_TYPE_FX16);
  }
  if (split(weights, limbs)) layer.weights[1] = multiplier->prepare(&limbs[1], rows);
  layer.weights[0] = multiplier->prepare(&limbs[0], rows);
  return layer;
}

static rvdla_status add_upper_product(const limb_layer* layer, int weight_limb,
                                      const matrix* sums) {
  RVDLA_TRY(layer->multiplier->multiply(layer->weights[weight_limb],
                                        &layer->inputs[1 - weight_limb], &layer->carries));
  const uint32_t* carries = layer->carries.data;
  uint32_t* totals = (uint32_t*)sums->values;
  for (int32_t i = sums->rows * sums->columns; i-- > 0;) totals[i] += carries[i] << 16;
  return RVDLA_OK;
}

rvdla_status multiply_limbs(limb_layer* layer, const matrix* inputs, const matrix* sums) {
  const rvdla_tensor out = tensor_of(sums->values, sums->rows, sums->columns, RVDLA_TYPE_INT32);
  layer->wide_inputs = split(inputs, layer->inputs);
  RVDLA_TRY(layer->multiplier->multiply(layer->weights[0], &layer->inputs[0], &out));
  if (layer->wide_inputs) RVDLA_TRY(add_upper_product(layer, 0, sums));
  return layer->weights[1] != NULL ? add_upper_product(layer, 1, sums) : RVDLA_OK;
}

static int32_t in_pairs(int32_t terms) { return (terms + 1) & ~1; }

static void* keep(const rvdla_tensor* weights, int32_t rows) {
  (void)rows;
  return memcpy(allocate(1, sizeof *weights), weights, sizeof *weights);
}

static rvdla_status multiply_pairs(const void* weights, const rvdla_tensor* inputs,
                                   const rvdla_tensor* sums) {
  return rvdla_krn_matmul_fx16_fx16_int32_xdot(inputs, weights, sums);
}

const narrow_multiplier with_packed_dot_product = {in_pairs, keep, multiply_pairs};
