#pragma once

#include "models/dla/accelerator.hpp"
#include "tlm/devices/master_device.hpp"

namespace rvdla::sim {

// A start takes a copy of the registers, so firmware can prepare the next list meanwhile.
class Accelerator : public MasterDevice {
 public:
  Accelerator(const sc_core::sc_module_name& name, const Clock& clock, const memory::BusShape& bus,
              const rvdla_dla_build& build);

  memory::Master& master() override { return model_; }

 private:
  void start(Cycles at) override { model_.start(list_, at); }

  dla::Accelerator model_;
  dla::CommandList list_;
};

}  // namespace rvdla::sim
