#pragma once

#include <functional>

#include "tlm/master_socket.hpp"
#include "tlm/register_device.hpp"

namespace rvdla::sim {

// What the DMA engine and the accelerator have in common: CONTROL, STATUS, the completion
// interrupt, and the socket that their data goes through.
class MasterDevice : public RegisterDevice, public MasterSocket {
 public:
  SC_HAS_PROCESS(MasterDevice);

  virtual memory::Master& master() = 0;

  InterruptLine interrupt;
  std::function<void(Cycles)> on_start;

 protected:
  MasterDevice(const sc_core::sc_module_name& name, const Clock& clock);

  virtual void start(Cycles at) = 0;
  bool busy() const;
  memory::OnFinish finisher();

 private:
  void update(Cycles at) override;
  void at_finish();

  std::uint32_t control_ = 0;
  std::uint32_t status_ = 0;
  bool failed_ = false;
  sc_core::sc_event finished_;
};

}  // namespace rvdla::sim
