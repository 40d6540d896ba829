#pragma once

#include "drivers/camera.h"
#include "kernels/kernels.h"

/* Crops the largest centred part of the frame that has the proportions of `out`, and scales it so
 * that each pixel is the mean of what it covers. `out` is fx16, grey or RGB, from 0 to 1. */
rvdla_status rvdla_preprocess(const rvdla_frame* frame, const rvdla_tensor* out);
