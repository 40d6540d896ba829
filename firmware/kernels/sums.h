#pragma once

/* The sums of products that convolutions are made of, and their way to elements. They are worked
 * out for a block of four output channels, over a tile of pixels. */

#include "kernels/packed.h"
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
  int32_t input_zero_point;
  int32_t weight_zero_point;
} rvdla_patch;

enum { BLOCK_OUTPUTS = 4, TILE_PIXELS = 48, GROUP_PIXELS = 3 };

/* Where an output pixel's patch begins, and where its results go. */
typedef struct {
  const char* input;
  char* output;
} rvdla_pixel;

/* Consecutive output channels. */
typedef struct {
  int32_t first;
  int32_t count;
  int32_t input_offset;          /* From a pixel to the channels that they read, in bytes. */
  cursors weights;               /* If there are fewer than four, the last is repeated. */
  int32_t starts[BLOCK_OUTPUTS]; /* What their sums begin with. */
} rvdla_block;

/* A block's sums for one pixel. */
typedef union {
  int32_t narrow[BLOCK_OUTPUTS]; /* sa8 */
  int64_t wide[BLOCK_OUTPUTS];   /* fx16 */
} rvdla_sums;

/* Sets the sums of `count` pixels in sa8, and adds to them in fx16. The patch is not empty. */
typedef void rvdla_sum_function(const rvdla_patch* patch, const rvdla_block* block,
                                const rvdla_pixel* pixels, int32_t count, rvdla_sums* sums);

/* Adds up the bytes of each of four filters. Their layout is that of a patch's weights. */
typedef void rvdla_total_function(const rvdla_patch* patch, const cursors* filters,
                                  int32_t* totals);

/* The inner loops for one format, and one kind of core or layer. */
typedef struct {
  rvdla_sum_function* singly;
  /* Takes GROUP_PIXELS at a time, so that they share each weight. It ignores the input's zero
   * point, and may be NULL. */
  rvdla_sum_function* in_groups;
  rvdla_total_function* totals; /* sa8 */
  int32_t most_terms;           /* In one call. */
  int32_t fewest_outputs;       /* A smaller block takes plain_sum. */
  /* Each output reads an input channel of its own. Only these heed the weights' zero point. */
  bool depthwise;
} rvdla_loops;

RVDLA_LIBRARY extern const rvdla_loops rvdla_loops_fx16, rvdla_loops_fx16_xdot,
    rvdla_loops_fx16_depthwise;
RVDLA_LIBRARY extern const rvdla_loops rvdla_loops_sa8, rvdla_loops_sa8_xdot,
    rvdla_loops_sa8_depthwise;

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
  const rvdla_scale* scales; /* sa8 */
  int32_t scale_step;        /* 0 if all the outputs share one. */
  int32_t shift;             /* fx16 */
  bounds within;
} rvdla_finisher;

/* Turns the sums of `count` pixels into elements, and stores those. */
typedef void rvdla_finish_function(const rvdla_finisher* how, const rvdla_block* block,
                                   const rvdla_pixel* pixels, int32_t count,
                                   const rvdla_sums* sums);
RVDLA_LIBRARY rvdla_finish_function rvdla_finish_fx16, rvdla_finish_sa8;
