/* Linked into a program, this keeps a timer interrupt running under it. At the end it prints a
 * digest of where and when each interrupt arrived. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "drivers/hardware.h"

static uint32_t ticks;
static uint32_t digest;

__attribute__((interrupt("machine"), aligned(4))) static void on_timer(void) {
  digest = digest * 31 + RVDLA_CSR_READ(mepc) + RVDLA_CSR_READ(mcycle);
  ++ticks;
  RVDLA_REG(CLINT, MTIMECMP_LOW) = RVDLA_REG(CLINT, MTIME_LOW) + 40 + ticks * ticks % 300;
}

static void report(void) {
  RVDLA_CSR_CLEAR(mstatus, RVDLA_MSTATUS_MIE);
  printf("ticks=%" PRIu32 " digest=%" PRIu32 "\n", ticks, digest);
}

__attribute__((constructor)) static void start_ticking(void) {
  atexit(report);
  RVDLA_CSR_WRITE(mtvec, on_timer);
  RVDLA_CSR_SET(mie, RVDLA_MIE_TIMER);
  RVDLA_CSR_SET(mstatus, RVDLA_MSTATUS_MIE);
}
