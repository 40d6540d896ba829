/* What picolibc needs of a board: the standard streams, and a way to exit. */

#include <stdio.h>
#include <unistd.h>

#include "drivers/hardware.h"

static int put(char letter, FILE* stream) {
  (void)stream;
  volatile uint8_t* const uart = (volatile uint8_t*)RVDLA_UART_BASE;
  while ((uart[RVDLA_UART_LSR] & RVDLA_UART_LSR_HOLDING_EMPTY) == 0) {
  }
  uart[RVDLA_UART_DATA] = (uint8_t)letter;
  return (uint8_t)letter;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE* const stdout = &console;
FILE* const stderr = &console;

void _exit(int status) {
  RVDLA_REG(FINISHER, COMMAND) = status == 0 ? RVDLA_FINISHER_COMMAND_PASS
                                             : (uint32_t)status << 16 | RVDLA_FINISHER_COMMAND_FAIL;
  for (;;) __asm__ volatile("wfi");
}
