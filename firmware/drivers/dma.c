#include "drivers/dma.h"

#include "drivers/hardware.h"
#include "drivers/interrupts.h"

void rvdla_dma_start(void* destination, const void* source, uint32_t bytes) {
  rvdla_fence();
  RVDLA_REG(DMA, SOURCE) = (uint32_t)source;
  RVDLA_REG(DMA, DESTINATION) = (uint32_t)destination;
  RVDLA_REG(DMA, RUN_BYTES) = bytes;
  RVDLA_REG(DMA, ROWS) = 1;
  RVDLA_REG(DMA, PLANES) = 1;
  RVDLA_REG(DMA, CONTROL) = RVDLA_DMA_CONTROL_START | RVDLA_DMA_CONTROL_INTERRUPT_ENABLE;
}

rvdla_status rvdla_dma_wait(void) {
  const uint32_t status = rvdla_wait_for_device(&RVDLA_REG(DMA, STATUS), RVDLA_DMA_INTERRUPT);
  return (status & RVDLA_DMA_STATUS_ERROR) != 0 ? RVDLA_DMA_FAILED : RVDLA_OK;
}
