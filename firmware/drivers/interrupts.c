#include "drivers/interrupts.h"

#include "drivers/hardware.h"

uint32_t rvdla_wait_for_device(volatile uint32_t* status, uint32_t source) {
  const uint32_t enabled_sources = RVDLA_REG(PLIC, ENABLE);
  const uint32_t was_masked = ~RVDLA_CSR_READ(mie) & RVDLA_MIE_EXTERNAL;
  const uint32_t taking_traps = RVDLA_CSR_READ(mstatus) & RVDLA_MSTATUS_MIE;
  RVDLA_REG_ARRAY(PLIC, PRIORITY)[source] = RVDLA_REG(PLIC, THRESHOLD) + 1;

  uint32_t result = RVDLA_DMA_STATUS_BUSY;
  while ((result & RVDLA_DMA_STATUS_BUSY) != 0) {
    /* With traps off, the source wakes the core without entering a handler. */
    RVDLA_CSR_CLEAR(mstatus, RVDLA_MSTATUS_MIE);
    RVDLA_REG(PLIC, ENABLE) = 1U << source;
    RVDLA_CSR_SET(mie, RVDLA_MIE_EXTERNAL);
    if ((*status & RVDLA_DMA_STATUS_BUSY) != 0) __asm__ volatile("wfi");
    result = *status;
    if ((result & RVDLA_DMA_STATUS_BUSY) == 0) {
      const uint32_t claimed = RVDLA_REG(PLIC, CLAIM);
      *status = result;
      RVDLA_REG(PLIC, CLAIM) = claimed;
    }
    RVDLA_CSR_CLEAR(mie, was_masked);
    RVDLA_REG(PLIC, ENABLE) = enabled_sources;
    RVDLA_CSR_SET(mstatus, taking_traps);
  }
  rvdla_fence();
  return result;
}
