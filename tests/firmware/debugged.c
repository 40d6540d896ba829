/* Something of everything for a debugger: calls, data, DMA and a sleep that nothing ends. */

#include <stdio.h>

#include "drivers/dma.h"
#include "drivers/hardware.h"

volatile int total;
volatile int looked_at = 5;
volatile int stay_asleep;
volatile int keep_spinning;
volatile int crash;
const int source[64] = {[40] = 77};
int copy[64];

__attribute__((noinline)) int triangle(int n) {
  if (n == 0) return 0;
  const int rest = triangle(n - 1);
  total = rest;
  return rest + n;
}

__attribute__((noinline)) void straight(void) { __asm__ volatile(".rept 600; nop; .endr"); }

int main(void) {
  const int sum = triangle(4) + looked_at;
  rvdla_dma_start(copy, source, sizeof copy);
  rvdla_dma_wait();
  straight();
  while (keep_spinning) {
  }
  if (stay_asleep) RVDLA_CSR_CLEAR(mie, RVDLA_MIE_TIMER);
  while (stay_asleep) __asm__ volatile("wfi");
  if (crash) {
    RVDLA_CSR_CLEAR(mstatus, RVDLA_MSTATUS_MIE);
    RVDLA_CSR_WRITE(mtvec, 0);
    *(volatile int*)0x10000 = 1;
  }
  printf("sum=%d copied=%d\n", sum, copy[40]);
  return 0;
}
