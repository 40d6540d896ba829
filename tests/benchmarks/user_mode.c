/* Runs a workload in user mode, with a PMP that forbids it part of RAM, so that each of its loads
 * and stores has to be checked. Link with --wrap=main. */

#include <stdint.h>

#define WRITE_CSR(name, value) __asm__ volatile("csrw " #name ", %0" : : "r"(value))

int real_main(void) __asm__("__real_main");
int wrapped_main(void) __asm__("__wrap_main");

/* The harness reads mcycle and minstret, which traps. This skips those instructions. */
__attribute__((interrupt("machine"), aligned(4))) static void skip_instruction(void) {
  uint32_t pc = 0;
  __asm__ volatile("csrr %0, mepc" : "=r"(pc));
  WRITE_CSR(mepc, pc + 4);
}

int wrapped_main(void) {
  const uint32_t forbidden_word = 0x10;
  const uint32_t everything = 0x1f;
  WRITE_CSR(mtvec, skip_instruction);
  WRITE_CSR(pmpaddr0, 0x87000000U >> 2);
  WRITE_CSR(pmpaddr1, ~0U);
  WRITE_CSR(pmpcfg0, everything << 8 | forbidden_word);
  __asm__ volatile("csrw mstatus, zero; la t0, 1f; csrw mepc, t0; mret; 1:" : : : "t0");
  return real_main();
}
