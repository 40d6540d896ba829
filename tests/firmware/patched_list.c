/* Changes the accelerator's commands while it runs them, from hot code and by DMA. Prints when and
 * how each list has ended. */

#include <inttypes.h>
#include <stdio.h>

#include "drivers/dla.h"
#include "drivers/dma.h"

enum { MOVES = 12, RUN_BYTES = 8192 };
static rvdla_dla_move moves[MOVES];
static uint8_t source[RUN_BYTES];
static volatile uint32_t target[RUN_BYTES / 4];
static volatile uint32_t own[64];

static uint32_t work(uint32_t turns) {
  uint32_t digest = 1;
  for (uint32_t i = 0; i < turns; ++i) digest = digest * 33 + own[i % 64];
  return digest;
}

static void patch(uint32_t round) {
  static rvdla_dla_move replacement;
  rvdla_dla_move* const move = &moves[4 + round % 5];
  replacement = *move;
  if (round % 3 == 0) replacement.opcode = 0xff;
  if (round % 3 == 1) replacement.run_bytes = 8;
  if (round % 3 == 2) {
    replacement.opcode = RVDLA_DLA_OP_STORE;
    replacement.scratchpad = RVDLA_DLA_PAD_OUTPUT;
    replacement.region = 1;
  }
  if (round % 2 == 0) {
    *(volatile rvdla_dla_move*)move = replacement;
  } else {
    rvdla_dma_start(move, &replacement, sizeof replacement);
  }
}

/* Counts turns until the list has ended, and those before a store had reached the target. */
static uint32_t watch(void) {
  uint32_t turns = 0;
  while ((RVDLA_REG(DLA, STATUS) & RVDLA_DLA_STATUS_BUSY) != 0) {
    for (uint32_t i = 0; i < 50; ++i) turns += 1 + (target[100] << 16) + own[i];
  }
  return turns;
}

int main(void) {
  rvdla_dla_set_region(0, 0, source);
  rvdla_dla_set_region(0, 1, (const void*)target);
  for (uint32_t round = 0; round < 30; ++round) {
    for (uint32_t i = 0; i < MOVES; ++i) {
      moves[i] = (rvdla_dla_move){.opcode = RVDLA_DLA_OP_LOAD,
                                  .scratchpad = RVDLA_DLA_PAD_INPUT,
                                  .run_bytes = RUN_BYTES,
                                  .rows = 1,
                                  .planes = 1};
    }
    target[100] = 1;
    rvdla_dla_start(0, moves, MOVES);
    own[0] = work(200 + 7 * round) & 1;
    patch(round);
    const uint32_t turns = watch();
    printf("%" PRIu32 " %" PRIu32 " %" PRIx32 " %" PRIu32 "\n", RVDLA_REG(DLA, ERROR_CAUSE),
           target[100], turns, rvdla_cycles_low());
  }
  return 0;
}
