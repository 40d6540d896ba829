#include "drivers/interrupts.h"

#include "drivers/hardware.h"

typedef struct {
  uint32_t sources;
  uint32_t was_masked;
  uint32_t taking_traps;
} interrupt_state;

/* With traps off, the sources wake the core without entering a handler. */
static inline interrupt_state listen_to(uint32_t sources) {
  const interrupt_state before = {RVDLA_REG(PLIC, ENABLE),
                                  ~RVDLA_CSR_READ(mie) & RVDLA_MIE_EXTERNAL,
                                  RVDLA_CSR_READ(mstatus) & RVDLA_MSTATUS_MIE};
  RVDLA_CSR_CLEAR(mstatus, RVDLA_MSTATUS_MIE);
  RVDLA_REG(PLIC, ENABLE) = sources;
  RVDLA_CSR_SET(mie, RVDLA_MIE_EXTERNAL);
  return before;
}

static inline void restore(interrupt_state before) {
  RVDLA_CSR_CLEAR(mie, before.was_masked);
  RVDLA_REG(PLIC, ENABLE) = before.sources;
  RVDLA_CSR_SET(mstatus, before.taking_traps);
}

__attribute__((weak)) uint32_t rvdla_wait_for_device(volatile uint32_t* status, uint32_t source) {
  RVDLA_REG_ARRAY(PLIC, PRIORITY)[source] = RVDLA_REG(PLIC, THRESHOLD) + 1;
  uint32_t result = RVDLA_DMA_STATUS_BUSY;
  while ((result & RVDLA_DMA_STATUS_BUSY) != 0) {
    const interrupt_state before = listen_to(1U << source);
    if ((*status & RVDLA_DMA_STATUS_BUSY) != 0) __asm__ volatile("wfi");
    result = *status;
    /* A request stays pending even if the device has since been given more work. */
    const uint32_t claimed = RVDLA_REG(PLIC, CLAIM);
    if ((result & RVDLA_DMA_STATUS_BUSY) == 0) *status = result;
    RVDLA_REG(PLIC, CLAIM) = claimed;
    restore(before);
  }
  rvdla_fence();
  return result;
}

uint32_t rvdla_claim_interrupt(uint32_t first_source, uint32_t count) {
  const uint32_t priority = RVDLA_REG(PLIC, THRESHOLD) + 1;
  for (uint32_t i = 0; i < count; ++i) RVDLA_REG_ARRAY(PLIC, PRIORITY)[first_source + i] = priority;
  uint32_t claimed = 0;
  while (claimed == 0) {
    const interrupt_state before = listen_to(((1U << count) - 1) << first_source);
    __asm__ volatile("wfi");
    claimed = RVDLA_REG(PLIC, CLAIM);
    restore(before);
  }
  return claimed;
}
