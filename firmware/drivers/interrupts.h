#pragma once

/* Sleeping until a device has finished. Neither function needs a trap handler; if there is one,
 * timer and software interrupts go on reaching it. */

#include "drivers/hardware.h"
#include "drivers/status.h"

/* How long the drivers of the accelerator and the DMA engine wait, in ticks of the alarm. A layer
 * can take very long, so it starts at 2^40 cycles; a simulation gets there in no time. */
extern uint32_t rvdla_timeout_ticks;

/* Sleeps until a device with a STATUS register is no longer busy, then acknowledges it and returns
 * its last status, which is still BUSY after a timeout. It is weak, so that firmware can do
 * something else meanwhile. */
uint32_t rvdla_wait_for_device(volatile uint32_t* status, uint32_t source, uint32_t timeout_ticks);

static inline rvdla_status rvdla_outcome(uint32_t status, rvdla_status failure) {
  if ((status & (RVDLA_DMA_STATUS_BUSY | RVDLA_DMA_STATUS_ERROR)) == 0) return RVDLA_OK;
  return (status & RVDLA_DMA_STATUS_BUSY) != 0 ? RVDLA_TIMED_OUT : failure;
}

/* Sleeps until one of `count` sources interrupts, and claims it. The caller completes the claim.
 * After rvdla_timeout_ticks it returns 0. */
uint32_t rvdla_claim_interrupt(uint32_t first_source, uint32_t count);

/* Returns the bit to set in mstatus afterwards. */
static inline uint32_t rvdla_hold_interrupts(void) {
  const uint32_t taking_traps = RVDLA_CSR_READ(mstatus) & RVDLA_MSTATUS_MIE;
  RVDLA_CSR_CLEAR(mstatus, RVDLA_MSTATUS_MIE);
  return taking_traps;
}
