#pragma once
#include <stdint.h>

/* One pass of the work; the result depends on every value it computed. */
uint32_t workload(uint32_t seed);

static inline uint32_t next_random(uint32_t* state) {
  *state = *state * 1664525u + 1013904223u;
  return *state >> 8;
}
