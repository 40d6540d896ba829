#pragma once

#include "models/camera/capture_engine.hpp"
#include "tlm/devices/camera.hpp"
#include "tlm/devices/task_device.hpp"
#include "tlm/master_socket.hpp"

namespace rvdla::sim {

// The capture peripheral, which has its own wires to the sensor.
class Capture : public TaskDevice, public MasterSocket {
 public:
  Capture(const sc_core::sc_module_name& name, const Clock& clock, const memory::BusShape& bus,
          Camera& camera);

  camera::CaptureEngine& master() { return engine_; }
  using TaskDevice::busy;

 private:
  void start(Cycles at) override { engine_.start({address_, bytes_, mode_ != 0}, at); }
  void abort() override { engine_.abort(); }

  camera::CaptureEngine engine_;
  std::uint32_t address_ = 0;
  std::uint32_t bytes_ = 0;
  std::uint32_t mode_ = 0;
};

}  // namespace rvdla::sim
