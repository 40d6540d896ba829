/* The least that is an RTOS: while the task `copier` is blocked in a driver, `counter` runs. */

#include <stdio.h>
#include <string.h>

#include "drivers/dla.h"
#include "drivers/dma.h"
#include "drivers/interrupts.h"
#include "drivers/marker.h"
#include "drivers/tasks.h"

static volatile bool woken;
static volatile uint32_t counted;
static uint32_t blocks;

__attribute__((interrupt("machine"), aligned(4))) static void on_interrupt(void) {
  const uint32_t source = RVDLA_REG(PLIC, CLAIM);
  if (rvdla_hand_over(source)) {
    woken = true;
  } else {
    RVDLA_REG(PLIC, CLAIM) = source;
  }
}

__attribute__((noinline)) static void count_until_woken(uint64_t cycles) {
  const uint64_t start = rvdla_cycles();
  while (!woken && (cycles == 0 || rvdla_cycles() - start < cycles)) ++counted;
}

void rvdla_block(uint32_t sources, uint64_t cycles) {
  (void)sources;
  ++blocks;
  rvdla_mark_task("counter");
  count_until_woken(cycles);
  woken = false;
  rvdla_mark_task("copier");
}

static uint8_t from[1 << 16];
static uint8_t to[sizeof from];

static bool copies(uint8_t value) {
  from[sizeof from - 1] = value;
  rvdla_dma_start(to, from, sizeof from);
  return rvdla_dma_wait() == RVDLA_OK && to[sizeof to - 1] == value;
}

static const rvdla_dla_move load = {.opcode = RVDLA_DLA_OP_LOAD,
                                    .scratchpad = RVDLA_DLA_PAD_INPUT,
                                    .run_bytes = 16384,
                                    .rows = 1,
                                    .planes = 1};

static rvdla_status use_accelerator(void) {
  uint32_t engine = 0;
  rvdla_dla_set_region(0, 0, from);
  rvdla_dla_start(0, &load, 1);
  return rvdla_dla_wait_any(1, &engine);
}

int main(void) {
  rvdla_timeout_ticks = 100;
  printf("early=%d ", copies(1) && blocks == 0);
  RVDLA_CSR_WRITE(mtvec, on_interrupt);
  RVDLA_CSR_SET(mstatus, RVDLA_MSTATUS_MIE);
  rvdla_mark_task("copier");
  printf("copied=%d ", copies(2) && copies(3));
  printf("first=%d ", use_accelerator());
  const uint32_t start = rvdla_cycles_low();
  const rvdla_status second = use_accelerator();
  printf("second=%d waited=%u ", second, (unsigned)(rvdla_cycles_low() - start));
  printf("blocks=%u counted=%u\n", (unsigned)blocks, (unsigned)counted);
  return 0;
}
