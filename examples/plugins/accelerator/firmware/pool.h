#pragma once

#include "drivers/interrupts.h"

/* As in platform.txtpb. STATUS has the bits of the DMA engine's, so the SDK can wait for it. */
enum { POOL_INTERRUPT = 1 };
#define POOL ((volatile pool_registers*)0x30000000)

typedef struct {
  uint32_t control, status, source, destination, rows, columns, pixel_bytes, row_bytes;
} pool_registers;

/* Both images are dense, and the sizes are the input's. */
static inline void pool_start(const void* input, uint32_t height, uint32_t width, uint32_t channels,
                              void* output) {
  POOL->source = (uint32_t)input;
  POOL->destination = (uint32_t)output;
  POOL->rows = height / 2;
  POOL->columns = width / 2;
  POOL->pixel_bytes = 2 * channels;
  POOL->row_bytes = 2 * channels * width;
  rvdla_fence();
  POOL->control = 1;
}

static inline rvdla_status pool_wait(void) {
  const uint32_t status = rvdla_wait_for_device(&POOL->status, POOL_INTERRUPT, rvdla_timeout_ticks);
  return rvdla_outcome(status, RVDLA_DMA_FAILED);
}
