#pragma once

#include <tlm>

#include "spec/units.hpp"

namespace rvdla::sim {

inline void prepare(tlm::tlm_generic_payload& payload, tlm::tlm_command command, Address address,
                    void* data, unsigned bytes) {
  payload.set_command(command);
  payload.set_address(address);
  payload.set_data_ptr(static_cast<unsigned char*>(data));
  payload.set_data_length(bytes);
  payload.set_streaming_width(bytes);
  payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
}

// An ignorable extension. With it a target promises that a read had no side effect, and that
// another would give the same data until `until`, the next SystemC event or the initiator's next
// write.
struct StableRead : tlm::tlm_extension<StableRead> {
  tlm::tlm_extension_base* clone() const override { return new StableRead(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    until = static_cast<const StableRead&>(other).until;
  }

  Cycles until = 0;
};

// With this, a debug transaction reads a device's register as it is at a cycle, and has no side
// effect.
struct PeekTime : tlm::tlm_extension<PeekTime> {
  explicit PeekTime(Cycles cycle) : at(cycle) {}
  tlm::tlm_extension_base* clone() const override { return new PeekTime(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    at = static_cast<const PeekTime&>(other).at;
  }

  Cycles at;
};

}  // namespace rvdla::sim
