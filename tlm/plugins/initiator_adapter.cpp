#include "tlm/plugins/initiator_adapter.hpp"

#include <fmt/core.h>

#include "tlm/plugins/site.hpp"

namespace rvdla::sim {

InitiatorAdapter::InitiatorAdapter(const sc_core::sc_module_name& name, Site& site, BusPort& port)
    : sc_module(name), site_(site), port_(port) {
  socket.register_b_transport(this, &InitiatorAdapter::transport);
}

std::shared_ptr<Transfer> InitiatorAdapter::transfer_of(const tlm::tlm_generic_payload& payload) {
  const unsigned bytes = payload.get_data_length();
  if (bytes == 0) site_.fail("its transaction has no bytes");
  if (payload.get_address() > UINT32_MAX)
    site_.fail(fmt::format("its address {:#x} has more than 32 bits", payload.get_address()));
  // Many initiators leave the width at zero.
  if (payload.get_streaming_width() != 0 && payload.get_streaming_width() < bytes)
    site_.fail(
        "its transaction has a streaming width below its length, which memory does not take");

  auto transfer = std::make_shared<Transfer>();
  transfer->write = payload.is_write();
  transfer->address = payload.get_address();
  transfer->data.assign(payload.get_data_ptr(), payload.get_data_ptr() + bytes);
  const unsigned char* enables = payload.get_byte_enable_ptr();
  const unsigned period = payload.get_byte_enable_length();
  if (enables == nullptr || period == 0) return transfer;
  for (unsigned i = 0; i < bytes; ++i)
    transfer->enables.push_back(enables[i % period] == TLM_BYTE_ENABLED);
  return transfer;
}

void InitiatorAdapter::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
  if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) return;
  const Clock& clock = site_.clock();
  const sc_core::sc_time until_request = clock.until(clock.now(delay));
  if (until_request != sc_core::SC_ZERO_TIME) wait(until_request);
  delay = sc_core::SC_ZERO_TIME;

  const std::shared_ptr<Transfer> transfer = transfer_of(payload);
  sc_core::sc_event done;
  transfer->on_done = [&] { done.notify(clock.until(transfer->done)); };
  site_.count_reason_to_be_busy(true);
  port_.post(transfer);
  wait(done);
  site_.count_reason_to_be_busy(false);

  if (transfer->failed) return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  if (transfer->write) return;
  for (std::size_t i = 0; i < transfer->data.size(); ++i) {
    if (transfer->enables.empty() || transfer->enables[i])
      payload.get_data_ptr()[i] = transfer->data[i];
  }
}

}  // namespace rvdla::sim
