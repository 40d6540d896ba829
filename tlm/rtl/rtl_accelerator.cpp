#include "tlm/rtl/rtl_accelerator.hpp"

#include <cstring>

namespace rvdla::sim {

RtlAccelerator::RtlAccelerator(const sc_core::sc_module_name& name, const Clock& clock,
                               const RtlConfig& config, const memory::BusShape& bus,
                               const rvdla_dla_build& build, Interconnect& interconnect)
    : sc_module(name),
      interrupt("interrupt", clock),
      clock_(clock),
      interconnect_(interconnect),
      pins_(config, bus, build, *this) {
  socket.register_b_transport(this, &RtlAccelerator::transport);
  SC_METHOD(tick);
  sensitive << next_cycle_;
  dont_initialize();
}

void RtlAccelerator::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  std::uint32_t data = 0;
  if (payload.get_data_length() != sizeof data) {
    return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  }
  if (payload.is_write()) std::memcpy(&data, payload.get_data_ptr(), sizeof data);
  const bool ok = pins_.access(payload.is_write(), payload.get_address(), data);
  if (payload.is_read()) std::memcpy(payload.get_data_ptr(), &data, sizeof data);
  payload.set_response_status(ok ? tlm::TLM_OK_RESPONSE : tlm::TLM_GENERIC_ERROR_RESPONSE);
  next_cycle_.notify(delay + clock_.duration(1));
}

void RtlAccelerator::tick() {
  const Cycles now = clock_.now();
  interconnect_.advance(now);
  pins_.tick(now - 1);
  interrupt.set(pins_.interrupt(), now);
  interconnect_.set_clocked_master_busy(pins_.busy(), now);
  if (pins_.busy()) next_cycle_.notify(clock_.duration(1));
}

}  // namespace rvdla::sim
