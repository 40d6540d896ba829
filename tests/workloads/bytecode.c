/* A small accumulator machine: indirect jumps through a table, as in a model interpreter. */
#include "workload.h"

static uint8_t program[512];
static uint32_t slots[16];

uint32_t workload(uint32_t seed) {
  for (unsigned i = 0; i < sizeof program; i++) program[i] = (uint8_t)next_random(&seed);
  for (unsigned step = 0; step < 25000; step++) {
    const uint8_t op = program[step % sizeof program];
    uint32_t* slot = &slots[op >> 4];
    switch (op & 7) {
      case 0: seed += *slot; break;
      case 1: *slot = seed; break;
      case 2: seed ^= seed >> 5; break;
      case 3: seed = seed * 9 + op; break;
      case 4: step += seed & 1; break;
      case 5: seed -= *slot >> 3; break;
      case 6: *slot += step; break;
      case 7: seed = seed << 7 | seed >> 25; break;
    }
  }
  return seed;
}
