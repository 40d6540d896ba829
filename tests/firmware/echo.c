/* Sends each byte back in capitals, up to a newline. It uses only what QEMU's virt machine has. */

#include <ctype.h>
#include <stdio.h>

#include "drivers/interrupts.h"
#include "drivers/uart.h"

#ifdef BY_INTERRUPT
static int next_letter(void) {
  for (;;) {
    const int letter = rvdla_uart_receive();
    if (letter >= 0) return letter;
    __asm__ volatile("wfi");
    RVDLA_REG(PLIC, CLAIM) = RVDLA_REG(PLIC, CLAIM);
  }
}

static void set_up(void) {
  RVDLA_REG_ARRAY(PLIC, PRIORITY)[RVDLA_UART_INTERRUPT] = 1;
  RVDLA_REG(PLIC, ENABLE) = 1U << RVDLA_UART_INTERRUPT;
  RVDLA_CSR_WRITE(mie, RVDLA_MIE_EXTERNAL);
  RVDLA_UART_REG(IER) = RVDLA_UART_IER_RECEIVE;
}
#else
static int next_letter(void) { return getchar(); }

static void set_up(void) {}
#endif

int main(void) {
  set_up();
  for (int letter = 0; letter != '\n';) {
    letter = next_letter();
    putchar(toupper(letter));
  }
  return 7;
}
