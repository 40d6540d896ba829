/* int8 3x3 convolution with ReLU: byte loads and multiply-accumulate in short loops. */
#include "workload.h"

enum { SIDE = 12, IN = 8, OUT = 8 };
static int8_t image[SIDE][SIDE][IN], weights[OUT][3][3][IN];

uint32_t workload(uint32_t seed) {
  for (unsigned i = 0; i < sizeof image; i++) ((int8_t*)image)[i] = (int8_t)next_random(&seed);
  for (unsigned i = 0; i < sizeof weights; i++) ((int8_t*)weights)[i] = (int8_t)next_random(&seed);
  for (int y = 0; y < SIDE - 2; y++)
    for (int x = 0; x < SIDE - 2; x++)
      for (int o = 0; o < OUT; o++) {
        int32_t sum = 0;
        for (int ky = 0; ky < 3; ky++)
          for (int kx = 0; kx < 3; kx++)
            for (int c = 0; c < IN; c++) sum += image[y + ky][x + kx][c] * weights[o][ky][kx][c];
        seed = seed * 31 + (sum < 0 ? 0 : (uint32_t)sum >> 7);
      }
  return seed;
}
