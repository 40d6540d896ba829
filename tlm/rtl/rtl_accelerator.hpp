#pragma once

#include "tlm/interconnect.hpp"
#include "tlm/master_socket.hpp"
#include "tlm/register_device.hpp"
#include "tlm/rtl/dla_pins.hpp"

namespace rvdla::sim {

// The Verilated accelerator on the platform. While it is busy it has an event for each cycle, which
// keeps the core in step with it; while it is idle it is not clocked.
//
// Whether a cycle's request is granted depends on the core's access in that cycle, so each cycle is
// evaluated at the start of the next.
class RtlAccelerator : public sc_core::sc_module, public MasterSocket {
 public:
  SC_HAS_PROCESS(RtlAccelerator);
  RtlAccelerator(const sc_core::sc_module_name& name, const Clock& clock, const RtlConfig& config,
                 const memory::BusShape& bus, const rvdla_dla_build& build,
                 Interconnect& interconnect);

  memory::Master& master() { return pins_; }

  tlm_utils::simple_target_socket<RtlAccelerator> socket{"socket"};
  InterruptLine interrupt;

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  void tick();

  Clock clock_;
  Interconnect& interconnect_;
  DlaPins pins_;
  sc_core::sc_event next_cycle_;
};

}  // namespace rvdla::sim
