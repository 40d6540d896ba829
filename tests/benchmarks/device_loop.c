/* A workload that reads the UART's line status. It keeps a sum, so no turn can be skipped. */

#include <stdint.h>

uint32_t workload(uint32_t seed) {
  for (uint32_t i = 0; i < 2000; i++) seed = seed * 3 + *(volatile uint8_t*)0x10000005;
  return seed;
}
