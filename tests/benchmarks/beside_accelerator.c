/* Keeps the accelerator loading from main RAM while a workload runs. Link with --wrap=workload. It
 * computes nothing, since that would time the host's arithmetic and not the core. */

#include <stdint.h>

#include "spec/commands.h"
#include "spec/registers.h"

#define DLA(name) (*(volatile uint32_t*)(RVDLA_DLA_BASE + RVDLA_DLA_##name))

enum { COMMANDS = 8192, TILE_BYTES = 16384 };
static rvdla_dla_move moves[COMMANDS];
static uint8_t tile[TILE_BYTES] __attribute__((aligned(256)));

uint32_t real_workload(uint32_t seed) __asm__("__real_workload");
uint32_t wrapped_workload(uint32_t seed) __asm__("__wrap_workload");

uint32_t wrapped_workload(uint32_t seed) {
  if (moves[0].opcode == 0) {
    for (uint32_t i = 0; i < COMMANDS; ++i) {
      moves[i].opcode = RVDLA_DLA_OP_LOAD;
      moves[i].scratchpad = RVDLA_DLA_PAD_INPUT;
      moves[i].run_bytes = TILE_BYTES;
      moves[i].rows = 1;
      moves[i].planes = 1;
    }
    __asm__ volatile("" : : : "memory");
  }
  if ((DLA(STATUS) & RVDLA_DLA_STATUS_ERROR) != 0) return 0;
  if ((DLA(STATUS) & RVDLA_DLA_STATUS_BUSY) == 0) {
    DLA(REGION) = (uint32_t)tile;
    DLA(LIST_ADDRESS) = (uint32_t)moves;
    DLA(LIST_LENGTH) = COMMANDS;
    DLA(CONTROL) = RVDLA_DLA_CONTROL_START;
  }
  return real_workload(seed);
}
