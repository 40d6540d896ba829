#pragma once

// How long an access holds a memory's port. A beat is one aligned word of the port's width.
//
//   main RAM:         beats * (1 + wait_states)
//   external memory:  latency + max(beats, ceil(bytes / bytes_per_cycle))

#include <algorithm>
#include <cstdint>

#include "spec/units.hpp"

namespace rvdla::memory {

// Both sizes are powers of two.
struct BusShape {
  std::uint32_t port_bytes = 8;
  std::uint32_t burst_bytes = 256;

  std::uint32_t offset_in_beat(Address address) const { return address & (port_bytes - 1); }

  std::uint32_t beats(Address address, std::uint32_t bytes) const {
    return (offset_in_beat(address) + bytes + port_bytes - 1) >> __builtin_ctz(port_bytes);
  }

  // How much of a run the next burst can carry.
  std::uint32_t burst(Address address, std::uint32_t bytes) const {
    return std::min(bytes, burst_bytes - (address & (burst_bytes - 1)));
  }
};

struct PortTiming {
  enum class Kind : std::uint8_t {
    Ram,       // Granted a beat at a time, with the core first.
    External,  // Granted a burst at a time, in the order of the requests.
  };

  Kind kind = Kind::Ram;
  std::uint32_t wait_states = 0;
  std::uint32_t latency = 0;
  std::uint32_t bytes_per_cycle = 1;

  Cycles cycles(const BusShape& bus, Address address, std::uint32_t bytes) const {
    const Cycles beats = bus.beats(address, bytes);
    if (kind == Kind::Ram) return beats * (1 + wait_states);
    return latency + std::max(beats, ceil_div(bytes, bytes_per_cycle));
  }
};

}  // namespace rvdla::memory
