#include "tlm/memory.hpp"

#include <cstring>

namespace rvdla::sim {

Memory::Memory(const sc_core::sc_module_name& name, Bytes bytes) : sc_module(name), bytes_(bytes) {
  socket.register_b_transport(this, &Memory::transport);
  second_port.register_b_transport(this, &Memory::transport);
  second_port.register_transport_dbg(this, &Memory::copy);
  socket.register_transport_dbg(this, &Memory::copy);
  socket.register_get_direct_mem_ptr(this, &Memory::direct);
}

void Memory::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
  if (payload.get_byte_enable_ptr() != nullptr) {
    payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    return;
  }
  const unsigned copied = copy(payload);
  const bool whole = copied == payload.get_data_length();
  payload.set_response_status(whole ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE);
}

unsigned Memory::copy(tlm::tlm_generic_payload& payload) {
  const unsigned length = payload.get_data_length();
  if (payload.get_address() + length > size()) return 0;
  std::uint8_t* place = data() + payload.get_address();
  if (payload.is_read()) std::memcpy(payload.get_data_ptr(), place, length);
  if (payload.is_write()) std::memcpy(place, payload.get_data_ptr(), length);
  return length;
}

bool Memory::direct(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& dmi) {
  dmi.set_dmi_ptr(data());
  dmi.set_start_address(0);
  dmi.set_end_address(size() - 1);
  dmi.allow_read_write();
  return true;
}

}  // namespace rvdla::sim
