#pragma once

#include "tlm/accelerator_control.hpp"
#include "tlm/devices/task_device.hpp"

namespace rvdla::sim {

// Replaces an accelerator with another bitstream, which takes a fixed time.
class Loader : public TaskDevice {
 public:
  Loader(const sc_core::sc_module_name& name, const Clock& clock, AcceleratorControl& engine,
         std::size_t bitstreams, Cycles duration);

  // Told of the accelerator's last counters, which a new bitstream resets.
  std::function<void(const rvdla_dla_counters&)> on_unload;

 private:
  void start(Cycles at) override;
  bool finish(bool failed) override;

  AcceleratorControl& engine_;
  std::size_t bitstreams_;
  Cycles duration_;
  std::uint32_t selected_ = 0;
  std::uint32_t loading_ = 0;
};

}  // namespace rvdla::sim
