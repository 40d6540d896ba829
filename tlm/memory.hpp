#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <systemc>

#include "models/memory/zero_pages.hpp"
#include "spec/units.hpp"

namespace rvdla::sim {

// Storage alone. The interconnect, which arbitrates the port, adds the time.
class Memory : public sc_core::sc_module {
 public:
  Memory(const sc_core::sc_module_name& name, Bytes bytes);

  std::uint8_t* data() const { return bytes_.data(); }
  Bytes size() const { return bytes_.size(); }

  tlm_utils::simple_target_socket<Memory> socket{"socket"};
  tlm_utils::simple_target_socket_optional<Memory> second_port{"second_port"};

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned copy(tlm::tlm_generic_payload& payload);
  bool direct(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi);

  memory::ZeroPages<std::uint8_t> bytes_;
};

}  // namespace rvdla::sim
