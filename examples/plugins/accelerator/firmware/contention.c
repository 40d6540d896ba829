/* Times a copy by the platform's DMA engine, alone and while the unit uses the same memory. */

#include <inttypes.h>
#include <stdio.h>

#include "drivers/dma.h"
#include "pool.h"

enum { SIDE = 32, CHANNELS = 32, COPY_BYTES = 32768 };
static _Alignas(8) int16_t image[SIDE][SIDE][CHANNELS], pooled[SIDE / 2][SIDE / 2][CHANNELS];
static _Alignas(8) char from[COPY_BYTES], to[COPY_BYTES];

static uint32_t time_copy(void) {
  const uint32_t start = rvdla_cycles_low();
  rvdla_dma_start(to, from, sizeof to);
  rvdla_dma_wait();
  return rvdla_cycles_low() - start;
}

int main(void) {
  const uint32_t alone = time_copy();
  pool_start(image, SIDE, SIDE, CHANNELS, pooled);
  const uint32_t beside = time_copy();
  printf("alone=%" PRIu32 " beside=%" PRIu32 "\n", alone, beside);
  return pool_wait();
}
