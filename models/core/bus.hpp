#pragma once

#include <cstdint>
#include <optional>

#include "models/core/hart.hpp"
#include "spec/units.hpp"

namespace rvdla::core {

// Main RAM, as the core reaches it without the bus.
struct DirectMemory {
  std::uint8_t* data = nullptr;
  Address base = 0;
  std::uint32_t bytes = 0;  // A multiple of 4.
  std::uint32_t wait_states = 0;

  bool holds(Address address, std::uint32_t length) const {
    return std::uint64_t{address - base} + length <= bytes;
  }
};

struct BusReply {
  bool ok = false;
  std::uint32_t data = 0;
  Cycles wait = 0;
  // A promise about a read: it had no side effect, and until this cycle or the deadline another
  // would give the same data after the same wait, unless the core writes something first.
  Cycles stable_until = 0;
};

// The core's view of the system. A call may move the core's deadline, or halt it.
class Bus {
 public:
  virtual ~Bus() = default;

  // One to four bytes within an aligned word.
  virtual BusReply read(Address address, unsigned bytes, Cycles at) = 0;
  virtual BusReply write(Address address, unsigned bytes, std::uint32_t data, Cycles at) = 0;

  // Code from outside main RAM: a word, or a cache line.
  virtual BusReply fetch(Address address, std::uint8_t* data, unsigned bytes, Cycles at) = 0;
  // Half a word of code, in no time and with no side effect.
  virtual std::optional<std::uint16_t> peek(Address address) = 0;

  // Completes what other masters wrote before this cycle, for fence.i.
  virtual void synchronise(Cycles at) = 0;
  // The `time` CSR.
  virtual std::uint64_t timer(Cycles at) = 0;
  // A semihosting call; returns its result.
  virtual std::uint32_t host_call(std::uint32_t operation, std::uint32_t argument, Cycles at) = 0;
};

}  // namespace rvdla::core
