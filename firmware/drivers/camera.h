#pragma once

/* The OV7670, read by polling its pins. */

#include <stdint.h>

#include "drivers/status.h"
#include "spec/job.h"

typedef struct {
  uint32_t core_hz;
  uint32_t xclk_hz;
  uint32_t pixel_format;    /* A RVDLA_PIXEL_FORMAT value. YUV422 comes as Y U Y V. */
  uint32_t downsample_log2; /* 0 for VGA, 1 for QVGA, 2 for QQVGA. */
  uint32_t clock_divider;   /* 1 to 64, or 0 for the smallest at which the core keeps up. */
} rvdla_camera_config;

typedef struct {
  uint8_t* bytes; /* Two for each pixel. */
  uint32_t width;
  uint32_t height;
  uint32_t pixel_format;
} rvdla_frame;

/* Resets the sensor and sets it up. Fills in all of `frame` but its bytes. */
rvdla_status rvdla_camera_begin(const rvdla_camera_config* config, rvdla_frame* frame);

/* Returns at the end of the next VSYNC pulse. */
void rvdla_camera_wait_frame(void);

/* Reads the frame that has just begun. Interrupts are held off during each line. */
rvdla_status rvdla_camera_read_frame(const rvdla_frame* frame);
