#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include "models/memory/master.hpp"
#include "tlm/payload.hpp"

namespace rvdla::sim {

// Carries the data of a master's grants over TLM. The module that owns it is the master's device.
class MasterSocket : public memory::MasterPort {
 public:
  void read(Address address, std::uint8_t* data, std::uint32_t bytes) override {
    transport(tlm::TLM_READ_COMMAND, address, data, bytes);
  }
  void write(Address address, std::uint8_t* data, std::uint32_t bytes) override {
    transport(tlm::TLM_WRITE_COMMAND, address, data, bytes);
  }
  bool peek(Address address, std::uint8_t* data, std::uint32_t bytes) override {
    prepare(payload_, tlm::TLM_READ_COMMAND, address, data, bytes);
    return memory_socket->transport_dbg(payload_) == bytes;
  }

  tlm_utils::simple_initiator_socket<MasterSocket> memory_socket{"memory_socket"};

 private:
  void transport(tlm::tlm_command command, Address address, std::uint8_t* data,
                 std::uint32_t bytes) {
    prepare(payload_, command, address, data, bytes);
    sc_core::sc_time delay;
    memory_socket->b_transport(payload_, delay);
  }

  tlm::tlm_generic_payload payload_;
};

}  // namespace rvdla::sim
