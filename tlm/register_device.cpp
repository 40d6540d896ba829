#include "tlm/register_device.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tlm/payload.hpp"

namespace rvdla::sim {

Register& Register::reads(Reader reader) {
  reader_ = std::move(reader);
  return *this;
}

Register& Register::writes(Writer writer) {
  writer_ = std::move(writer);
  return *this;
}

Register& Register::holds(std::uint32_t* words, std::uint32_t mask) {
  held_ = words;
  reset_values_.assign(words, words + count_);
  reads([words](Access& access) { return words[access.index]; });
  return writes(
      [words, mask](Access& access, std::uint32_t value) { words[access.index] = value & mask; });
}

InterruptLine::InterruptLine(const sc_core::sc_module_name& name, const Clock& clock)
    : sc_module(name), clock_(clock) {
  SC_METHOD(drive);
  sensitive << changed_;
}

void InterruptLine::set(bool level, Cycles at) {
  if (level == level_) return;
  level_ = level;
  changed_.notify(clock_.until(at));
}

RegisterDevice::RegisterDevice(const sc_core::sc_module_name& name, const Clock& clock, Width width)
    : sc_module(name), clock_(clock), width_log2_(width == Width::Word ? 2 : 0) {
  socket.register_b_transport(this, &RegisterDevice::transport);
  socket.register_transport_dbg(this, &RegisterDevice::peek);
}

Register& RegisterDevice::add(Address offset, unsigned count) {
  return registers_.emplace_back(offset, count);
}

void RegisterDevice::restart(Cycles at) {
  for (const Register& reg : registers_)
    std::copy(reg.reset_values_.begin(), reg.reset_values_.end(), reg.held_);
  on_restart(at);
  update(at);
}

void RegisterDevice::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  serve(payload, clock_.now(delay), false);
}

unsigned RegisterDevice::peek(tlm::tlm_generic_payload& payload) {
  const auto* time = payload.get_extension<PeekTime>();
  if (time != nullptr && payload.is_read()) serve(payload, time->at, true);
  return payload.is_response_ok() ? payload.get_data_length() : 0;
}

void RegisterDevice::serve(tlm::tlm_generic_payload& payload, Cycles at, bool peeking) {
  const auto offset = static_cast<Address>(payload.get_address());
  const unsigned length = payload.get_data_length();
  const auto index_in = [&](const Register& reg) { return (offset - reg.offset_) >> width_log2_; };
  const auto reg = std::find_if(registers_.begin(), registers_.end(),
                                [&](const Register& each) { return index_in(each) < each.count_; });
  // A wider access to byte registers reaches the first alone, as on QEMU.
  const bool fits = width_log2_ == 0 || (length == 4 && offset % 4 == 0);
  if (!answering || reg == registers_.end() || !fits || length > 4) {
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return;
  }
  const bool has_handler = payload.is_read() ? bool{reg->reader_} : bool{reg->writer_};
  if (!has_handler) {
    payload.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
    return;
  }

  Access access{at, index_in(*reg)};
  access.peeking = peeking;
  std::uint32_t value = 0;
  if (payload.is_read()) {
    value = reg->reader_(access);
    std::memcpy(payload.get_data_ptr(), &value, length);
    if (auto* stable = payload.get_extension<StableRead>()) stable->until = access.stable_until;
  } else {
    std::memcpy(&value, payload.get_data_ptr(), 1U << width_log2_);
    reg->writer_(access, value);
  }
  const bool had_effect = payload.is_write() || access.stable_until == 0;
  // A handler that has called wait() leaves the kernel ahead of the access.
  if (had_effect) update(std::max(access.at, clock_.now()));
  payload.set_response_status(access.refused ? tlm::TLM_GENERIC_ERROR_RESPONSE
                                             : tlm::TLM_OK_RESPONSE);
}

}  // namespace rvdla::sim
