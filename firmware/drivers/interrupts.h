#pragma once

/* Sleeping until a device has finished. Neither function needs a trap handler; if there is one,
 * timer and software interrupts go on reaching it. */

#include <stdint.h>

/* Sleeps until an accelerator, its loader or the DMA engine is no longer busy, then acknowledges it
 * and returns its last status. It is weak, so that firmware can do something else meanwhile. */
uint32_t rvdla_wait_for_device(volatile uint32_t* status, uint32_t source);

/* Sleeps until one of `count` sources interrupts, and claims it. The caller completes the claim. */
uint32_t rvdla_claim_interrupt(uint32_t first_source, uint32_t count);
