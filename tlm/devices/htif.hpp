#pragma once

#include <array>
#include <functional>

#include "tlm/host.hpp"
#include "tlm/probe.hpp"

namespace rvdla::sim {

// The host-target interface of Spike and riscv-tests: two 64-bit variables of the firmware's.
// Firmware writes a request to `tohost`. The host zeroes that, and answers in `fromhost`.
//
// A 32-bit core needs two stores for a request, and programs make them in either order, so a
// request is served when all of its bytes have been written. Some programs write only the low word
// of an exit. To tell those apart, the core is followed step by step while a request is incomplete.
class Htif : public Probe {
 public:
  // What it needs of the platform.
  struct Target {
    // The host's address of these bytes of memory, or null.
    std::function<std::uint8_t*(Address, Bytes)> locate;
    std::function<void(Address, Bytes)> written;
    // Has the core stop after this instruction, so that probes are asked again.
    std::function<void()> pause;
    std::function<void(Ending, std::uint32_t code)> end;
  };

  // `boot` must have a tohost.
  Htif(const Boot& boot, Target target, Host& host);

  // The one that ended the run.
  std::uint64_t last_request() const { return last_request_; }

  Cycles next_look(const core::Hart& hart) override;
  void stored(const core::Hart& hart, Address address, unsigned bytes) override;
  void after_step(const core::Hart& hart) override { follow(hart); }
  void ran(const core::Hart& hart) override { follow(hart); }

 private:
  struct Incomplete {
    std::uint64_t request = 0;
    unsigned bytes_written = 0;  // A bit for each.
    bool in_trap = false;        // Whether a trap handler began it.
    std::uint64_t retired = 0;   // The core's count, when it was last seen.
    unsigned instructions = 0;   // Since the first store, without those of interrupts.
    Address pc = 0;
    // Where the last jump back led, and the registers then.
    std::optional<Address> loop_start;
    std::array<std::uint32_t, 32> registers{};
  };

  void follow(const core::Hart& hart);
  bool came_round_unchanged(const core::Hart& hart);
  void take_request(Cycles at);
  void serve(std::uint64_t request, Cycles at);
  bool serve_system_call(Address block);
  void answer(std::uint64_t request, std::uint64_t payload);
  void put(Address address, const void* data, Bytes bytes) const;
  void end(Ending ending, std::uint32_t code);

  Address tohost_;
  unsigned tohost_bytes_;
  std::optional<Address> fromhost_;
  Target target_;
  Host& host_;
  std::optional<Incomplete> incomplete_;
  std::uint64_t last_request_ = 0;
  bool ended_ = false;
};

}  // namespace rvdla::sim
