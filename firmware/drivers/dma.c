#include "drivers/dma.h"

#include "drivers/hardware.h"
#include "drivers/interrupts.h"

void rvdla_dma_queue(const rvdla_dma_transfer* transfer) {
  rvdla_fence();
  RVDLA_REG(DMA, SOURCE) = (uint32_t)transfer->source.start;
  RVDLA_REG(DMA, DESTINATION) = (uint32_t)transfer->destination.start;
  RVDLA_REG(DMA, RUN_BYTES) = transfer->run_bytes;
  RVDLA_REG(DMA, ROWS) = transfer->rows;
  RVDLA_REG(DMA, PLANES) = transfer->planes;
  RVDLA_REG(DMA, SOURCE_ROW_STRIDE) = transfer->source.row_stride;
  RVDLA_REG(DMA, SOURCE_PLANE_STRIDE) = transfer->source.plane_stride;
  RVDLA_REG(DMA, DESTINATION_ROW_STRIDE) = transfer->destination.row_stride;
  RVDLA_REG(DMA, DESTINATION_PLANE_STRIDE) = transfer->destination.plane_stride;
  while (RVDLA_REG(DMA, ROOM) == 0) {
  }
  RVDLA_REG(DMA, CONTROL) =
      RVDLA_DMA_CONTROL_START | RVDLA_DMA_CONTROL_INTERRUPT_ENABLE | RVDLA_DMA_CONTROL_QUEUE;
}

void rvdla_dma_start(void* destination, const void* source, uint32_t bytes) {
  rvdla_dma_queue(&(rvdla_dma_transfer){bytes, 1, 1, {source, 0, 0}, {destination, 0, 0}});
}

bool rvdla_dma_busy(void) { return (RVDLA_REG(DMA, STATUS) & RVDLA_DMA_STATUS_BUSY) != 0; }

rvdla_status rvdla_dma_wait(void) {
  const uint32_t status =
      rvdla_wait_for_device(&RVDLA_REG(DMA, STATUS), RVDLA_DMA_INTERRUPT, rvdla_timeout_ticks);
  return rvdla_outcome(status, RVDLA_DMA_FAILED);
}
