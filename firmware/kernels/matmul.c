/* Matrix products whose sums wrap at 32 bits. Eight outputs share each load of an input. */

#include "kernels/packed.h"

enum { MATMUL_OUTPUTS = 8, MATMUL_UNROLLED = 4 };

typedef enum { MATMUL_WORDS, MATMUL_HALVES, MATMUL_PAIRS } matmul_terms;

RVDLA_SPECIALISED uint32_t matmul_term(matmul_terms terms, const char* place) {
  return terms == MATMUL_HALVES ? (uint32_t) * (const int16_t*)place : load_packed(place);
}

RVDLA_SPECIALISED void matmul_steps(matmul_terms terms, int outputs, int unrolled, uint32_t count,
                                    const char** x, cursors* low, cursors* high, uint32_t* sums) {
  const int32_t each = terms == MATMUL_HALVES ? 2 : 4;
  for (const char* end = *x + (int32_t)count * unrolled * each; *x != end; *x += unrolled * each) {
    RVDLA_UNROLLED for (int i = 0; i < unrolled; ++i) {
      const uint32_t input = matmul_term(terms, *x + i * each);
      uint32_t weights[MATMUL_OUTPUTS]; /* Loaded first, so that no product waits for a load. */
      RVDLA_UNROLLED for (int o = 0; o < outputs; ++o) {
        weights[o] = settled(matmul_term(terms, cursor(o < 4 ? low : high, o % 4) + i * each));
      }
      RVDLA_UNROLLED for (int o = 0; o < outputs; ++o) {
        sums[o] = settled(terms == MATMUL_PAIRS ? add_half_products(sums[o], input, weights[o])
                                                : sums[o] + input * weights[o]);
      }
    }
    advance(low, unrolled * each);
    advance(high, unrolled * each);
  }
}

RVDLA_SPECIALISED void matmul_block(matmul_terms terms, int outputs, const char* x,
                                    const rvdla_tensor* weights, int32_t first, int32_t* results) {
  const uint32_t length = weights->shape[1];
  const uint32_t units = terms == MATMUL_PAIRS ? length / 2 : length;
  const int32_t step = weights->mem_stride[0] * (terms == MATMUL_WORDS ? 4 : 2);
  cursors low = cursors_from((const char*)weights->data + first * step, step);
  cursors high = cursors_from(low.d + step, step);
  uint32_t sums[MATMUL_OUTPUTS] = {0};
  matmul_steps(terms, outputs, MATMUL_UNROLLED, units / MATMUL_UNROLLED, &x, &low, &high, sums);
  matmul_steps(terms, outputs, 1, units % MATMUL_UNROLLED, &x, &low, &high, sums);
  if (terms == MATMUL_PAIRS)
    matmul_steps(MATMUL_HALVES, outputs, 1, length % 2, &x, &low, &high, sums);
  RVDLA_UNROLLED for (int o = 0; o < outputs; ++o) results[first + o] = (int32_t)sums[o];
}

RVDLA_SPECIALISED rvdla_status matmul(matmul_terms terms, const rvdla_tensor* in,
                                      const rvdla_tensor* weights, const rvdla_tensor* out) {
  const uint32_t type = terms == MATMUL_WORDS ? RVDLA_TYPE_INT32 : RVDLA_TYPE_FX16;
  RVDLA_CHECK(
      is_tensor(in, 2, type) && is_tensor(weights, 2, type) && is_tensor(out, 2, RVDLA_TYPE_INT32),
      RVDLA_BAD_TENSOR);
  RVDLA_CHECK(in->shape[1] == weights->shape[1] && out->shape[0] == in->shape[0] &&
                  out->shape[1] == weights->shape[0],
              RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(out->fractional_bits == in->fractional_bits + weights->fractional_bits,
              RVDLA_BAD_FORMAT);
  const int32_t outputs = (int32_t)out->shape[1];
  for (int32_t row = 0; row < (int32_t)in->shape[0]; ++row) {
    const char* x = advanced(in, in->data, row * in->mem_stride[0]);
    int32_t* results = (int32_t*)out->data + row * out->mem_stride[0];
    int32_t first = 0;
    for (; first + MATMUL_OUTPUTS <= outputs; first += MATMUL_OUTPUTS)
      matmul_block(terms, MATMUL_OUTPUTS, x, weights, first, results);
    for (; first < outputs; ++first) matmul_block(terms, 1, x, weights, first, results);
  }
  return RVDLA_OK;
}

rvdla_status rvdla_krn_matmul_int32(const rvdla_tensor* in, const rvdla_tensor* weights,
                                    const rvdla_tensor* out) {
  return matmul(MATMUL_WORDS, in, weights, out);
}

rvdla_status rvdla_krn_matmul_fx16_fx16_int32(const rvdla_tensor* in, const rvdla_tensor* weights,
                                              const rvdla_tensor* out) {
  return matmul(MATMUL_HALVES, in, weights, out);
}

rvdla_status rvdla_krn_matmul_fx16_fx16_int32_xdot(const rvdla_tensor* in,
                                                   const rvdla_tensor* weights,
                                                   const rvdla_tensor* out) {
  return matmul(MATMUL_PAIRS, in, weights, out);
}
