#pragma once

#include <stdint.h>

/* Sleeps until the accelerator or the DMA engine is no longer busy, then acknowledges it and
 * returns its last status. It needs no trap handler; if there is one, timer and software interrupts
 * go on reaching it. */
uint32_t rvdla_wait_for_device(volatile uint32_t* status, uint32_t source);
