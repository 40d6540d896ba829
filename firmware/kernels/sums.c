/* The inner loops: blocks of outputs and pixels whose sums stay in registers, so that each load
 * serves several products. */

#include "kernels/sums.h"

#include "kernels/packed.h"

/* In fx16 a sum is two words: itself, wrapped, and the sum of its terms' upper halves. In packed
 * sa8 `extra[0]` collects the products with the zero point, which both pixels share. */
typedef struct {
  uint32_t sum[2][BLOCK_OUTPUTS];
  uint32_t extra[2][BLOCK_OUTPUTS];
} block_sums;

typedef struct {
  uint32_t type;
  bool packed;
  int outputs;
  int pixels;
} block_shape;

/* Adds the element, or the word of them, that lies `at` bytes into the runs. */
RVDLA_SPECIALISED void add_terms(block_shape shape, bool by_word, const cursors* x,
                                 const cursors* w, int32_t at, int32_t zero_point,
                                 block_sums* block) {
  const bool narrow = shape.type == RVDLA_TYPE_SA8;
  uint32_t inputs[2];
  RVDLA_UNROLLED for (int p = 0; p < shape.pixels; ++p) {
    inputs[p] = by_word ? load_word(cursor(x, p) + at)
                        : (uint32_t)(load_element(cursor(x, p) + at, shape.type) -
                                     (narrow ? (int8_t)zero_point : 0));
  }
  RVDLA_UNROLLED for (int o = 0; o < shape.outputs; ++o) {
    const uint32_t weight = by_word ? load_word(cursor(w, o) + at)
                                    : (uint32_t)load_element(cursor(w, o) + at, shape.type);
    if (narrow && by_word)
      block->extra[0][o] = add_byte_products(block->extra[0][o], (uint32_t)zero_point, weight);
    RVDLA_UNROLLED for (int p = 0; p < shape.pixels; ++p) {
      if (narrow) {
        block->sum[p][o] = by_word ? add_byte_products(block->sum[p][o], inputs[p], weight)
                                   : block->sum[p][o] + inputs[p] * weight;
      } else {
        /* Two products can reach 2^31, so the upper half is that of one less. */
        const uint32_t term =
            by_word ? add_half_products(UINT32_MAX, inputs[p], weight) : inputs[p] * weight;
        block->sum[p][o] += term;
        block->extra[p][o] += (uint32_t)((int32_t)term >> 16);
      }
    }
  }
  RVDLA_UNROLLED for (int i = 0; i < shape.outputs * shape.pixels; ++i) {
    const int p = i / shape.outputs;
    const int o = i % shape.outputs;
    block->sum[p][o] = settled(block->sum[p][o]);
    if (!narrow) block->extra[p][o] = settled(block->extra[p][o]);
  }
}

/* Goes through `count` steps of the runs, each of `unrolled` elements or words. */
RVDLA_SPECIALISED void add_steps(block_shape shape, bool by_word, int unrolled, int32_t count,
                                 cursors* x, cursors* w, int32_t zero_point, block_sums* block) {
  const int32_t each = by_word ? 4 : size_of_type(shape.type);
  for (const char* end = x->a + count * unrolled * each; x->a != end;) {
    RVDLA_UNROLLED for (int i = 0; i < unrolled; ++i)
        add_terms(shape, by_word, x, w, i * each, zero_point, block);
    advance(x, unrolled * each);
    advance(w, unrolled * each);
  }
}

RVDLA_SPECIALISED void add_run(block_shape shape, uint32_t length, cursors* x, cursors* w,
                               int32_t zero_point, block_sums* block) {
  enum { UNROLLED = 4 };
  const uint32_t in_a_unit = shape.packed ? 4 / (uint32_t)size_of_type(shape.type) : 1;
  const uint32_t units = length / in_a_unit;
  add_steps(shape, shape.packed, UNROLLED, (int32_t)(units / UNROLLED), x, w, zero_point, block);
  if (length % (UNROLLED * in_a_unit) == 0) return;
  add_steps(shape, shape.packed, 1, (int32_t)(units % UNROLLED), x, w, zero_point, block);
  add_steps(shape, false, 1, (int32_t)(length % in_a_unit), x, w, zero_point, block);
}

RVDLA_SPECIALISED void sum_blocks(block_shape shape, const rvdla_patch* patch, const char* input,
                                  const char* weights, int32_t outputs, rvdla_sums* sums) {
  const int32_t zero_point = shape.packed
                                 ? (int32_t)((uint8_t)patch->input_zero_point * 0x01010101U)
                                 : patch->input_zero_point;
  for (int32_t output = 0; output < outputs; output += shape.outputs) {
    block_sums block = {{{0}}, {{0}}};
    const char* input_row = input;
    const char* weight_row = weights + output * patch->output_step;
    for (int32_t row = patch->rows; row > 0; --row) {
      const char* input_run = input_row;
      const char* weight_run = weight_row;
      for (int32_t run = patch->runs; run > 0; --run) {
        cursors x = cursors_from(input_run, patch->pixel_step);
        cursors w = cursors_from(weight_run, patch->output_step);
        add_run(shape, (uint32_t)patch->length, &x, &w, zero_point, &block);
        input_run += patch->input_run_step;
        weight_run += patch->weight_run_step;
      }
      input_row += patch->input_row_step;
      weight_row += patch->weight_row_step;
    }
    const int32_t pairs = shape.packed ? patch->rows * patch->runs * (patch->length / 2) : 0;
    RVDLA_UNROLLED for (int p = 0; p < shape.pixels; ++p) {
      RVDLA_UNROLLED for (int o = 0; o < shape.outputs; ++o) {
        if (shape.type == RVDLA_TYPE_SA8) {
          sums->narrow[p][output + o] = (int32_t)(block.sum[p][o] - block.extra[0][o]);
        } else {
          sums->wide[p][output + o] = (int32_t)block.extra[p][o] * INT64_C(65536) +
                                      (block.sum[p][o] - (block.extra[p][o] << 16)) + pairs;
        }
      }
    }
  }
}

#define RVDLA_SUMMER(name, ...)                                                      \
  static void name(const rvdla_patch* patch, const char* input, const char* weights, \
                   int32_t outputs, rvdla_sums* sums) {                              \
    sum_blocks((block_shape){__VA_ARGS__}, patch, input, weights, outputs, sums);    \
  }

RVDLA_SUMMER(sum_fx16_4x1, RVDLA_TYPE_FX16, false, 4, 1)
RVDLA_SUMMER(sum_fx16_2x2, RVDLA_TYPE_FX16, false, 2, 2)
RVDLA_SUMMER(sum_fx16_xdot_4x1, RVDLA_TYPE_FX16, true, 4, 1)
RVDLA_SUMMER(sum_fx16_xdot_2x2, RVDLA_TYPE_FX16, true, 2, 2)
RVDLA_SUMMER(sum_sa8_4x1, RVDLA_TYPE_SA8, false, 4, 1)
RVDLA_SUMMER(sum_sa8_4x2, RVDLA_TYPE_SA8, false, 4, 2)
RVDLA_SUMMER(sum_sa8_xdot_4x1, RVDLA_TYPE_SA8, true, 4, 1)
RVDLA_SUMMER(sum_sa8_xdot_4x2, RVDLA_TYPE_SA8, true, 4, 2)

const rvdla_summers rvdla_summers_fx16 = {{sum_fx16_4x1, sum_fx16_2x2}};
const rvdla_summers rvdla_summers_fx16_xdot = {{sum_fx16_xdot_4x1, sum_fx16_xdot_2x2}};
const rvdla_summers rvdla_summers_sa8 = {{sum_sa8_4x1, sum_sa8_4x2}};
const rvdla_summers rvdla_summers_sa8_xdot = {{sum_sa8_xdot_4x1, sum_sa8_xdot_4x2}};
