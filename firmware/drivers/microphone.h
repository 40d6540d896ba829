#pragma once

/* The microphone, which fills a ring of blocks by DMA. Samples are lost while every block is held.
 */

#include <stdbool.h>

#include "drivers/hardware.h"
#include "drivers/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  int16_t* samples; /* Room for all the blocks. */
  uint32_t block_samples;
  uint32_t blocks; /* At least 2. */
} rvdla_microphone;

rvdla_status rvdla_microphone_start(const rvdla_microphone* microphone);
void rvdla_microphone_stop(void);

/* Sleeps until a block is full, and gives the oldest that has not been released. */
rvdla_status rvdla_microphone_wait(const rvdla_microphone* microphone, const int16_t** block);
/* Gives that block back, to be filled again. */
void rvdla_microphone_release(void);

static inline uint32_t rvdla_microphone_lost_samples(void) { return RVDLA_REG(MICROPHONE, LOST); }

/* Whether the host's recording is over, and all of it has been released. Silence follows. */
bool rvdla_microphone_has_ended(void);

#ifdef __cplusplus
}
#endif
