#pragma once

typedef enum {
  RVDLA_OK = 0,
  RVDLA_BAD_TENSOR,        /* No data, or a rank, type or stride that the function does not take. */
  RVDLA_SHAPE_MISMATCH,    /* The tensors' shapes and the configuration disagree. */
  RVDLA_BAD_CONFIG,        /* A zero stride, say. */
  RVDLA_BAD_LOADABLE,      /* Not a loadable, or of a later version. */
  RVDLA_WRONG_ACCELERATOR, /* The loadable was compiled for another build. */
  RVDLA_DLA_FAILED,        /* See its ERROR_CAUSE register. */
  RVDLA_DMA_FAILED,
  RVDLA_NO_CAMERA,
  RVDLA_CAMERA_TOO_FAST, /* No clock divider is large enough for this core. */
  RVDLA_BYTES_MISSED,    /* A line ended before all of its bytes were read. */
  RVDLA_BAD_FORMAT,      /* Fractional bits, scales or zero points that do not go together. */
  RVDLA_NO_ROOM,         /* No slice fits the buffer. */
  RVDLA_TIMED_OUT,
  RVDLA_BAD_WIRING, /* For a port-wide read, the data pins must be at most two runs. */
  RVDLA_BAD_INDEX,  /* An index that the network computed lies outside its tensor. */
} rvdla_status;
