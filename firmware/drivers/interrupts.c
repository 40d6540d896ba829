#include "drivers/interrupts.h"

uint32_t rvdla_timeout_ticks = 1U << 30;

typedef struct {
  uint32_t sources;
  uint32_t was_masked;
  uint32_t taking_traps;
} interrupt_state;

static inline void set_alarm(uint32_t ticks, uint32_t priority) {
  RVDLA_REG(ALARM, DELAY) = ticks;
  RVDLA_REG_ARRAY(PLIC, PRIORITY)[RVDLA_ALARM_INTERRUPT] = priority;
}

/* With traps off, the sources and the alarm wake the core without entering a handler. */
static inline interrupt_state listen_to(uint32_t sources) {
  const interrupt_state before = {
      RVDLA_REG(PLIC, ENABLE), ~RVDLA_CSR_READ(mie) & RVDLA_MIE_EXTERNAL, rvdla_hold_interrupts()};
  RVDLA_REG(PLIC, ENABLE) = sources | 1U << RVDLA_ALARM_INTERRUPT;
  RVDLA_CSR_SET(mie, RVDLA_MIE_EXTERNAL);
  return before;
}

static inline void restore(interrupt_state before) {
  RVDLA_CSR_CLEAR(mie, before.was_masked);
  RVDLA_REG(PLIC, ENABLE) = before.sources;
  RVDLA_CSR_SET(mstatus, before.taking_traps);
}

__attribute__((weak)) uint32_t rvdla_wait_for_device(volatile uint32_t* status, uint32_t source,
                                                     uint32_t timeout_ticks) {
  const uint32_t priority = RVDLA_REG(PLIC, THRESHOLD) + 1;
  RVDLA_REG_ARRAY(PLIC, PRIORITY)[source] = priority;
  set_alarm(timeout_ticks, priority);
  uint32_t result = 0;
  do {
    const interrupt_state before = listen_to(1U << source);
    if ((*status & RVDLA_DMA_STATUS_BUSY) != 0) __asm__ volatile("wfi");
    result = *status;
    /* A request stays pending even if the device has since been given more work. */
    const uint32_t claimed = RVDLA_REG(PLIC, CLAIM);
    if ((result & RVDLA_DMA_STATUS_BUSY) == 0) *status = result;
    RVDLA_REG(PLIC, CLAIM) = claimed;
    restore(before);
  } while ((result & RVDLA_DMA_STATUS_BUSY) != 0 && RVDLA_REG(ALARM, EXPIRED) == 0);
  rvdla_fence();
  return result;
}

uint32_t rvdla_claim_interrupt(uint32_t first_source, uint32_t count) {
  const uint32_t priority = RVDLA_REG(PLIC, THRESHOLD) + 1;
  for (uint32_t i = 0; i < count; ++i) RVDLA_REG_ARRAY(PLIC, PRIORITY)[first_source + i] = priority;
  set_alarm(rvdla_timeout_ticks, priority);
  for (;;) {
    const interrupt_state before = listen_to(((1U << count) - 1) << first_source);
    __asm__ volatile("wfi");
    const uint32_t claimed = RVDLA_REG(PLIC, CLAIM);
    if (claimed == RVDLA_ALARM_INTERRUPT) RVDLA_REG(PLIC, CLAIM) = claimed;
    restore(before);
    if (claimed - first_source < count) return claimed;
    if (RVDLA_REG(ALARM, EXPIRED) != 0) return 0;
  }
}
