/* Runs workload() REPEAT times and prints "checksum=H instret=N cycles=N" for that span. */
#include "workload.h"

#define READ_CSR(name)                                          \
  ({                                                            \
    uint32_t v;                                                 \
    __asm__ volatile("csrr %0, " #name : "=r"(v) : : "memory"); \
    v;                                                          \
  })

static void put_char(char c) { *(volatile uint8_t*)0x10000000 = (uint8_t)c; }

static void put_field(const char* label, uint32_t value, uint32_t base) {
  char digits[10];
  int count = 0;
  while (*label) put_char(*label++);
  do digits[count++] = "0123456789abcdef"[value % base];
  while (value /= base);
  while (count) put_char(digits[--count]);
}

int main(void) {
  uint32_t checksum = 1;
  const uint32_t instret_before = READ_CSR(minstret);
  const uint32_t cycles_before = READ_CSR(mcycle);
  for (uint32_t i = 0; i < REPEAT; i++) checksum = workload(checksum + i);
  const uint32_t cycles = READ_CSR(mcycle) - cycles_before;
  const uint32_t instret = READ_CSR(minstret) - instret_before;
  put_field("checksum=", checksum, 16);
  put_field(" instret=", instret, 10);
  put_field(" cycles=", cycles, 10);
  put_char('\n');
  return 0;
}
