#pragma once

#include "kernels/kernels.h"
#include "spec/frame_sizes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The real value of a level from 0 to 255. */
typedef struct {
  float gain;
  float offset;
} rvdla_levels;

/* Crops the largest centred part of the frame that has the proportions of `out`, and scales it so
 * that each pixel is the mean of what it covers. `out` is [y][x][grey or RGB], with any strides. */
rvdla_status rvdla_preprocess(const rvdla_frame* frame, const rvdla_levels* levels,
                              const rvdla_tensor* out);

#ifdef __cplusplus
}
#endif
