#include "tlm/devices/dma.hpp"

#include "spec/registers.h"

namespace rvdla::sim {

Dma::Dma(const sc_core::sc_module_name& name, const Clock& clock, const memory::BusShape& bus)
    : MasterDevice(name, clock), engine_(bus, *this, finisher()) {
  add(RVDLA_DMA_SOURCE).holds(&source_.start);
  add(RVDLA_DMA_DESTINATION).holds(&destination_.start);
  add(RVDLA_DMA_RUN_BYTES).holds(&extent_.run_bytes);
  add(RVDLA_DMA_ROWS).holds(&extent_.rows);
  add(RVDLA_DMA_PLANES).holds(&extent_.planes);
  add(RVDLA_DMA_SOURCE_ROW_STRIDE).holds(&source_.row_stride);
  add(RVDLA_DMA_SOURCE_PLANE_STRIDE).holds(&source_.plane_stride);
  add(RVDLA_DMA_DESTINATION_ROW_STRIDE).holds(&destination_.row_stride);
  add(RVDLA_DMA_DESTINATION_PLANE_STRIDE).holds(&destination_.plane_stride);
}

}  // namespace rvdla::sim
