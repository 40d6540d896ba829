/* Leaves every device busy, has the system reset, and shows what it finds at the next start. */

#include <stdio.h>

#include "drivers/dla.h"
#include "drivers/dma.h"
#include "drivers/interrupts.h"
#include "drivers/marker.h"
#include "drivers/microphone.h"
#include "drivers/uart.h"

__attribute__((section(".noinit"))) static volatile uint32_t starts;
static volatile uint32_t initialised = 5;
static int16_t ring[8];
static uint8_t* const spare = (uint8_t*)0x80200000;
enum { COPY_BYTES = 1 << 20 };

/* Not zero if anything is left of the last start. */
static uint32_t leftovers(void) {
  return RVDLA_REG(DMA, STATUS) | RVDLA_REG(DMA, RUN_BYTES) | (RVDLA_REG(DMA, ROWS) - 1) |
         RVDLA_REG(DLA, STATUS) | RVDLA_REG(CAPTURE, STATUS) | RVDLA_REG(MICROPHONE, MODE) |
         RVDLA_REG(MICROPHONE, FILLED) | RVDLA_REG(GPIO, DIRECTION) | RVDLA_REG(GPIO, EDGES) |
         RVDLA_REG(PLIC, ENABLE) | RVDLA_REG(PLIC, PENDING) | RVDLA_REG(ALARM, EXPIRED) |
         RVDLA_REG(WATCHDOG, TIMEOUT) | RVDLA_REG(CLINT, MSIP) | RVDLA_UART_REG(IER) |
         RVDLA_CSR_READ(mie) | RVDLA_CSR_READ(mtvec) | RVDLA_CSR_READ(pmpcfg0) | (initialised - 5);
}

static void keep_everything_busy(void) {
  static const rvdla_dla_move load = {.opcode = RVDLA_DLA_OP_LOAD,
                                      .scratchpad = RVDLA_DLA_PAD_INPUT,
                                      .run_bytes = 16384,
                                      .rows = 1000,
                                      .planes = 1};
  initialised = 6;
  rvdla_mark_layer("cut short", rvdla_cycles());
  spare[COPY_BYTES - 1] = 1;
  rvdla_dma_start(spare + COPY_BYTES, spare, COPY_BYTES);
  rvdla_dla_set_region(0, 0, spare);
  rvdla_dla_start(0, &load, 1);
  rvdla_microphone_start(&(rvdla_microphone){ring, 1, 8});
  RVDLA_REG(CAPTURE, ADDRESS) = (uint32_t)spare;
  RVDLA_REG(CAPTURE, BYTES) = 16;
  RVDLA_REG(CAPTURE, CONTROL) = RVDLA_CAPTURE_CONTROL_START;
  RVDLA_REG(GPIO, ON_RISE) = RVDLA_REG(GPIO, DIRECTION) = 1U << 24;
  RVDLA_REG(GPIO, SET) = 1U << 24;
  RVDLA_REG(ALARM, DELAY) = 1;
  RVDLA_REG(CLINT, MSIP) = 1;
  RVDLA_UART_REG(IER) = RVDLA_UART_IER_TRANSMIT;
  RVDLA_CSR_WRITE(mtvec, 0x80000000);
  RVDLA_CSR_WRITE(pmpcfg0, 0x80);
}

int main(void) {
  const uint32_t cycles = rvdla_cycles_low();
  const uint32_t time = RVDLA_REG(CLINT, MTIME_LOW);
  printf("cause %u, leftovers %u, cycle %u, early %d\n", (unsigned)RVDLA_REG(WATCHDOG, CAUSE),
         (unsigned)leftovers(), (unsigned)cycles, time <= cycles / 10 + 2);
  if (++starts == 4) {
    rvdla_delay(1000000);
    return spare[2 * COPY_BYTES - 1];
  }
  keep_everything_busy();
  if (starts == 1) RVDLA_REG(FINISHER, COMMAND) = RVDLA_FINISHER_COMMAND_RESET;
  RVDLA_REG(WATCHDOG, TIMEOUT) = 20000;
  for (int i = 0; i < 3; ++i) {
    rvdla_delay(15000);
    RVDLA_REG(WATCHDOG, FEED) = RVDLA_WATCHDOG_FEED_KEY;
  }
  puts("fed");
  while (starts == 2) ++initialised;
  __asm__ volatile("wfi");
  return 100;
}
