#pragma once

#include "models/memory/dma_engine.hpp"
#include "tlm/devices/master_device.hpp"

namespace rvdla::sim {

// A start takes a copy of the registers, so firmware can prepare the next transfer meanwhile.
class Dma : public MasterDevice {
 public:
  Dma(const sc_core::sc_module_name& name, const Clock& clock, const memory::BusShape& bus);

  memory::Master& master() override { return engine_; }

 private:
  void start(Cycles at) override { engine_.start(extent_, source_, destination_, at); }

  memory::DmaEngine engine_;
  memory::Extent extent_{0, 1, 1};
  memory::Layout source_;
  memory::Layout destination_;
};

}  // namespace rvdla::sim
