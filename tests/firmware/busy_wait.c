/* Takes the place of the driver's sleep: while a device works, the core keeps using both memories.
 */

#include "drivers/hardware.h"
#include "drivers/interrupts.h"

uint32_t rvdla_wait_for_device(volatile uint32_t* status, uint32_t source, uint32_t timeout_ticks) {
  (void)timeout_ticks;
  static volatile uint32_t words[16];
  const volatile uint32_t* const external = (const volatile uint32_t*)RVDLA_EXTERNAL_BASE;
  uint32_t result = *status;
  for (uint32_t turn = source; (result & RVDLA_DMA_STATUS_BUSY) != 0; ++turn) {
    for (uint32_t i = 0; i <= turn % 5; ++i) words[i] += words[i + 1];
    if (turn % 4 == 0) words[0] = *external;
    result = *status;
  }
  *status = result;
  rvdla_fence();
  return result;
}
