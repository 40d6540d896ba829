#pragma once

/* What follows from the constants of camera.toml, for C and C++. */

#include "spec/camera.h"

static inline rvdla_frame rvdla_frame_of(uint32_t resolution, uint32_t pixel_format) {
  const uint32_t cif = resolution >= RVDLA_RESOLUTION_CIF;
  const uint32_t halvings = resolution - cif * RVDLA_RESOLUTION_CIF;
  const rvdla_frame frame = {0, (cif != 0 ? 352 : RVDLA_SENSOR_WIDTH) >> halvings,
                             (cif != 0 ? 288 : RVDLA_SENSOR_HEIGHT) >> halvings, pixel_format};
  return frame;
}

static inline uint32_t rvdla_line_bytes(const rvdla_frame* frame) {
  return frame->pixel_format == RVDLA_PIXEL_FORMAT_GREY ? frame->width : 2 * frame->width;
}

static inline uint32_t rvdla_frame_bytes(const rvdla_frame* frame) {
  return rvdla_line_bytes(frame) * frame->height;
}
