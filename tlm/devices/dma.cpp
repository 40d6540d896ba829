#include "tlm/devices/dma.hpp"

#include "spec/registers.h"

namespace rvdla::sim {

Dma::Dma(const sc_core::sc_module_name& name, const Clock& clock, const memory::BusShape& bus)
    : TaskDevice(name, clock, true), engine_(bus, *this, finisher()) {
  add(RVDLA_DMA_SOURCE).holds(&next_.source.start);
  add(RVDLA_DMA_DESTINATION).holds(&next_.destination.start);
  add(RVDLA_DMA_RUN_BYTES).holds(&next_.extent.run_bytes);
  add(RVDLA_DMA_ROWS).holds(&next_.extent.rows);
  add(RVDLA_DMA_PLANES).holds(&next_.extent.planes);
  add(RVDLA_DMA_SOURCE_ROW_STRIDE).holds(&next_.source.row_stride);
  add(RVDLA_DMA_SOURCE_PLANE_STRIDE).holds(&next_.source.plane_stride);
  add(RVDLA_DMA_DESTINATION_ROW_STRIDE).holds(&next_.destination.row_stride);
  add(RVDLA_DMA_DESTINATION_PLANE_STRIDE).holds(&next_.destination.plane_stride);
  add(RVDLA_DMA_ROOM).reads([this](Access&) { return RVDLA_DMA_ROOM_EMPTY - queue_.size(); });
}

void Dma::start(const Transfer& transfer, Cycles at) {
  engine_.start(transfer.extent, transfer.source, transfer.destination, at);
}

bool Dma::enqueue() {
  if (queue_.size() == RVDLA_DMA_ROOM_EMPTY) return false;
  queue_.push_back(next_);
  return true;
}

bool Dma::finish(bool failed) {
  if (failed) queue_.clear();
  if (queue_.empty()) return false;
  start(queue_.front(), clock().now());
  queue_.pop_front();
  return true;
}

void Dma::abort() {
  engine_.abort();
  queue_.clear();
}

}  // namespace rvdla::sim
