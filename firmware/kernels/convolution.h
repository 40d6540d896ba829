#pragma once

/* What the kinds of convolution share. Each cuts its output into regions whose pixels all use the
 * same taps, so that no inner loop has to look out for padding. */

#include "kernels/sums.h"

typedef struct {
  const rvdla_tensor* in;
  const rvdla_tensor* weights;
  const rvdla_tensor* out;
  const int32_t* bias;
  const rvdla_loops* loops;
  rvdla_finisher finisher;
  int32_t group_outputs;
} rvdla_convolution;

/* One axis of a region: evenly spaced outputs that use the same taps. */
typedef struct {
  int32_t first_output;
  int32_t outputs;
  int32_t output_step;
  int32_t first_tap;
  int32_t taps;
  int32_t tap_step;
  int32_t first_input;
  int32_t inputs_per_output; /* How far the input moves from one output to the next. */
  int32_t inputs_per_tap;
} rvdla_span;

/* Checks the constants and the range, and fills in all of `conv` but its loops, as for one group.
 * The images have been checked. `scales` is NULL in fx16. */
RVDLA_LIBRARY rvdla_status rvdla_prepare_convolution(
    const rvdla_tensor* in, const rvdla_tensor* weights, const rvdla_tensor* bias,
    const rvdla_tensor* scales, const rvdla_window_config* config, const rvdla_tensor* out,
    rvdla_convolution* conv);

RVDLA_LIBRARY void rvdla_convolve_region(const rvdla_convolution* conv, const rvdla_span* rows,
                                         const rvdla_span* columns);

/* All the regions of a window that slides over the input. */
RVDLA_LIBRARY void rvdla_convolve_image(const rvdla_convolution* conv, const rvdla_window* window);
