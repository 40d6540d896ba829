// The model of pool.sv, with the same cycles: an ordinary TLM-2.0 target and initiator.

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <array>
#include <cstring>

#include "tlm/payload.hpp"
#include "tlm/plugin.hpp"
#include "tlm/register_device.hpp"

namespace {

using namespace rvdla;

class Pool : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Pool);
  Pool(const sc_core::sc_module_name& name, sim::Slot& slot)
      : sc_module(name),
        interrupt("interrupt", slot.clock()),
        slot_(slot),
        lanes_(slot.number("Lanes", 4)) {
    if (lanes_ != 2 && lanes_ != 4) slot.fail("Lanes must be 2 or 4");
    registers.register_b_transport(this, &Pool::access_register);
    SC_THREAD(work);
  }

  tlm_utils::simple_target_socket<Pool> registers{"registers"};
  tlm_utils::simple_initiator_socket<Pool> memory{"memory"};
  sim::InterruptLine interrupt;

 private:
  enum Index { kControl, kStatus, kSource, kDestination, kRows, kColumns, kPixelBytes, kRowBytes };
  static constexpr std::uint32_t kBusy = 1;
  static constexpr std::uint32_t kDone = 2;
  using Word = std::array<std::int16_t, 4>;

  Cycles now() const { return slot_.clock().now(); }
  void pass(Cycles cycles) { wait(slot_.clock().duration(cycles)); }

  // APB takes two cycles. A read sees the second, and a write shows after it.
  void access_register(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
    const std::size_t index = payload.get_address() / 4;
    if (payload.get_data_length() != 4 || index >= values_.size())
      return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    pass(2);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    if (payload.is_read()) {
      const std::uint32_t value = index == kStatus ? status(now() - 1) : 0;
      std::memcpy(payload.get_data_ptr(), &value, sizeof value);
      return;
    }
    std::memcpy(&values_[index], payload.get_data_ptr(), 4);
    if (index == kControl) {
      idle_from_ = kNever;
      slot_.set_busy(true);
      start_.notify();
    } else if (index == kStatus && (values_[kStatus] & kDone) != 0) {
      done_ = false;
      interrupt.set(false, now());
    }
  }

  std::uint32_t status(Cycles cycle) const {
    if (cycle < idle_from_) return kBusy;
    return done_ ? kDone : 0;
  }

  // The request takes a cycle to reach the arbiter, and the answer one to reach a flip-flop.
  void transfer(tlm::tlm_command command, Address address, Word& word) {
    tlm::tlm_generic_payload payload;
    sim::prepare(payload, command, address, word.data(), 2 * lanes_);
    sc_core::sc_time delay = slot_.clock().duration(1);
    memory->b_transport(payload, delay);
    wait(delay + slot_.clock().duration(1));
  }

  void pool_word(Address corner, Address destination) {
    const std::uint32_t right = values_[kPixelBytes];
    const std::uint32_t below = values_[kRowBytes];
    Word largest{INT16_MIN, INT16_MIN, INT16_MIN, INT16_MIN};
    for (const std::uint32_t step : {0U, right, below, right + below}) {
      Word word{};
      transfer(tlm::TLM_READ_COMMAND, corner + step, word);
      for (unsigned i = 0; i < lanes_; ++i) largest[i] = std::max(largest[i], word[i]);
    }
    transfer(tlm::TLM_WRITE_COMMAND, destination, largest);
  }

  void work() {
    for (;;) {
      wait(start_);
      Address destination = values_[kDestination];
      for (std::uint32_t row = 0; row < values_[kRows]; ++row) {
        for (std::uint32_t column = 0; column < values_[kColumns]; ++column) {
          const Address corner =
              values_[kSource] + 2 * (row * values_[kRowBytes] + column * values_[kPixelBytes]);
          for (std::uint32_t offset = 0; offset < values_[kPixelBytes]; offset += 2 * lanes_) {
            pool_word(corner + offset, destination);
            destination += 2 * lanes_;
          }
        }
      }
      idle_from_ = now();
      done_ = true;
      slot_.set_busy(false);
      interrupt.set(true, now());
    }
  }

  sim::Slot& slot_;
  std::uint64_t lanes_;
  std::array<std::uint32_t, 8> values_{};
  Cycles idle_from_ = 0;
  bool done_ = false;
  sc_core::sc_event start_;
};

}  // namespace

RVDLA_PLUGIN(slot) {
  auto& pool = slot.make<Pool>(slot.name().c_str(), slot);
  slot.map(pool.registers);
  slot.add_master(pool.memory);
  pool.interrupt.out(slot.interrupt());
}
