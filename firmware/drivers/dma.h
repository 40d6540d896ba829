#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "drivers/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Strides are in bytes. */
typedef struct {
  const void* start;
  uint32_t row_stride;
  uint32_t plane_stride;
} rvdla_dma_side;

typedef struct {
  uint32_t run_bytes;
  uint32_t rows;
  uint32_t planes;
  rvdla_dma_side source;
  rvdla_dma_side destination;
} rvdla_dma_transfer;

/* Starts a transfer between memories, after those already started. It waits while the queue is
 * full. */
void rvdla_dma_queue(const rvdla_dma_transfer* transfer);

/* The same, for one run of bytes. */
void rvdla_dma_start(void* destination, const void* source, uint32_t bytes);

bool rvdla_dma_busy(void);

/* Sleeps until all the transfers have ended. After one that fails, the rest are dropped. */
rvdla_status rvdla_dma_wait(void);

#ifdef __cplusplus
}
#endif
