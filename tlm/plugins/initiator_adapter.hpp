#pragma once

#include <tlm_utils/simple_target_socket.h>

#include "tlm/plugins/bus_port.hpp"

namespace rvdla::sim {

// Makes a TLM-2.0 initiator a master. Each transport posts a transfer, and waits until it is done.
// The socket turns non-blocking calls into these.
class InitiatorAdapter : public sc_core::sc_module {
 public:
  InitiatorAdapter(const sc_core::sc_module_name& name, Site& site, BusPort& port);

  tlm_utils::simple_target_socket<InitiatorAdapter> socket{"socket"};

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  std::shared_ptr<Transfer> transfer_of(const tlm::tlm_generic_payload& payload);

  Site& site_;
  BusPort& port_;
};

}  // namespace rvdla::sim
