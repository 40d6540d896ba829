#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <functional>

#include "models/memory/master.hpp"
#include "tlm/register_device.hpp"

namespace rvdla::sim {

// What the DMA engine and the accelerator have in common: CONTROL, STATUS, the completion
// interrupt, and the socket that their data goes through.
class MasterDevice : public RegisterDevice, public memory::MasterPort {
 public:
  SC_HAS_PROCESS(MasterDevice);

  virtual memory::Master& master() = 0;

  tlm_utils::simple_initiator_socket<MasterDevice> memory_socket{"memory_socket"};
  InterruptLine interrupt;
  std::function<void(Cycles)> on_start;

 protected:
  MasterDevice(const sc_core::sc_module_name& name, const Clock& clock);

  virtual void start(Cycles at) = 0;
  bool busy() const;

 private:
  void read(Address address, std::uint8_t* data, std::uint32_t bytes) override;
  void write(Address address, std::uint8_t* data, std::uint32_t bytes) override;
  void finish(Cycles at, bool failed) override;
  void transport(tlm::tlm_command command, Address address, std::uint8_t* data,
                 std::uint32_t bytes);
  void update(Cycles at) override;
  void at_finish();

  std::uint32_t control_ = 0;
  std::uint32_t status_ = 0;
  bool failed_ = false;
  sc_core::sc_event finished_;
  tlm::tlm_generic_payload payload_;
};

}  // namespace rvdla::sim
