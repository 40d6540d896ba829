// A RegisterDevice with a non-blocking initiator. A write to WORDS copies that many, and a read of
// HANG never ends. The registers are those of axi_copier.sv.

#include <tlm_utils/simple_initiator_socket.h>

#include "tlm/payload.hpp"
#include "tlm/plugin.hpp"
#include "tlm/register_device.hpp"

namespace {

using namespace rvdla;

class Copier : public sim::RegisterDevice {
 public:
  SC_HAS_PROCESS(Copier);
  Copier(const sc_core::sc_module_name& name, sim::Slot& slot)
      : RegisterDevice(name, slot.clock()), pause_(slot.number("pause", 0)) {
    add(0x00).holds(&source_);
    add(0x04).holds(&destination_);
    add(0x08).writes([this](sim::Access&, std::uint32_t words) {
      data_.resize(words);
      start_.notify();
    });
    add(0x0c).reads([this](sim::Access&) { return !data_.empty(); });
    add(0x14).reads([this](sim::Access&) {
      wait(never_);
      return 0;
    });
    memory.register_nb_transport_bw(this, &Copier::respond);
    SC_THREAD(work);
  }

  tlm_utils::simple_initiator_socket<Copier> memory{"memory"};

 private:
  tlm::tlm_sync_enum respond(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& phase,
                             sc_core::sc_time& delay) {
    if (phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
    responded_.notify(delay);
    return tlm::TLM_COMPLETED;
  }

  void transfer(tlm::tlm_command command, Address address) {
    sim::prepare(payload_, command, address, data_.data(), 4 * data_.size());
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    sc_core::sc_time delay = clock().duration(pause_);
    memory->nb_transport_fw(payload_, phase, delay);
    wait(responded_);
  }

  void work() {
    for (;;) {
      wait(start_);
      transfer(tlm::TLM_READ_COMMAND, source_);
      transfer(tlm::TLM_WRITE_COMMAND, destination_);
      data_.clear();
    }
  }

  Cycles pause_;
  std::uint32_t source_ = 0;
  std::uint32_t destination_ = 0;
  std::vector<std::uint32_t> data_;
  tlm::tlm_generic_payload payload_;
  sc_core::sc_event start_;
  sc_core::sc_event responded_;
  sc_core::sc_event never_;
};

}  // namespace

RVDLA_PLUGIN(slot) {
  auto& copier = slot.make<Copier>(slot.name().c_str(), slot);
  slot.map(copier.socket);
  slot.add_master(copier.memory);
}
