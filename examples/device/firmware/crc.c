/* Prints the CRC-32 of "12345678", from the unit of ../crc_unit.cpp. */

#include <inttypes.h>
#include <stdio.h>

#include "drivers/interrupts.h"

enum { CRC_DATA = RVDLA_USER_BASE, CRC_RESULT = RVDLA_USER_BASE + 4, CRC_INTERRUPT = 1 };

int main(void) {
  static const uint32_t words[] = {0x34333231, 0x38373635};
  uint32_t crc = 0;
  for (unsigned i = 0; i < 2; ++i) {
    *(volatile uint32_t*)CRC_DATA = words[i];
    if (rvdla_claim_interrupt(CRC_INTERRUPT, 1) != CRC_INTERRUPT) return 1;
    crc = *(volatile uint32_t*)CRC_RESULT;
    RVDLA_REG(PLIC, CLAIM) = CRC_INTERRUPT;
  }
  printf("%08" PRIx32 "\n", crc);
  return 0;
}
