#pragma once

/* The drivers under an RTOS. With the library rvdla::tasks, a driver that waits for a device blocks
 * only its own task. The program supplies rvdla_block(), and its handler of external interrupts
 * calls rvdla_hand_over(). docs/rtos.md has both for FreeRTOS. */

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Blocks the calling task until the handler has handed over one of the PLIC's `sources`, a bit for
 * each, or until `cycles` have passed; 0 is never. A hand-over since the last call must count, as
 * it does with a semaphore. It may return early. It is called only with interrupts enabled. */
void rvdla_block(uint32_t sources, uint64_t cycles);

/* For the handler, with the source that it has claimed. If this returns true, a driver awaits that
 * source, and will complete the claim: the handler only wakes the task. */
bool rvdla_hand_over(uint32_t source);

#ifdef __cplusplus
}
#endif
