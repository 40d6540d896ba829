/* The core works on its own data while masters move other data. Prints NAME=VALUE, with the cycle
 * at which each round's transfers have ended: the core's accesses delay them. */

#include <inttypes.h>
#include <stdio.h>

#include "drivers/dla.h"
#include "drivers/dma.h"
#include "drivers/hardware.h"

enum { WORDS = 16384, MOVES = 8 };
static uint32_t source[WORDS];
static uint32_t destination[WORDS];
static volatile uint32_t own[256];
static uint32_t* const external = (uint32_t*)RVDLA_EXTERNAL_BASE;

static uint32_t work(volatile uint32_t* words) {
  uint32_t digest = 1;
  for (uint32_t i = 0; i < 1500; ++i) {
    digest = digest * 33 + words[i * 37 % 256];
    if ((digest & 4) != 0) words[i * 53 % 256] = digest;
  }
  return digest;
}

static void start_accelerator(void) {
  static rvdla_dla_move moves[MOVES];
  for (uint32_t i = 0; i < MOVES; ++i) {
    moves[i] = (rvdla_dla_move){.opcode = RVDLA_DLA_OP_LOAD,
                                .scratchpad = RVDLA_DLA_PAD_INPUT,
                                .memory_offset = 3 * i,
                                .run_bytes = 1001,
                                .rows = 30,
                                .planes = 1,
                                .memory_row_stride = 1500};
  }
  rvdla_dla_set_region(0, 0, source);
  rvdla_dla_start(0, moves, MOVES);
}

int main(void) {
  for (uint32_t round = 0; round < 24; ++round) {
    const bool with_accelerator = round % 3 != 0;
    const bool with_dma = round % 3 != 1;
    if (with_accelerator) start_accelerator();
    if (with_dma) rvdla_dma_start(destination, round % 4 == 2 ? external : source, sizeof source);
    uint32_t digest = work(round % 8 >= 6 ? external + WORDS : own);
    /* How far the copy has got. */
    source[round * 600] = round + 1;
    digest += ((volatile uint32_t*)destination)[round * 600];
    if (with_dma) digest += rvdla_dma_wait();
    if (with_accelerator) digest += rvdla_dla_wait(0);
    printf("digest%" PRIu32 "=%" PRIu32 " end%" PRIu32 "=%" PRIu32 "\n", round, digest, round,
           (uint32_t)RVDLA_CSR_READ(mcycle));
  }
  return 0;
}
