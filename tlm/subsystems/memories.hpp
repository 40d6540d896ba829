#pragma once

#include <deque>

#include "tlm/interconnect.hpp"
#include "tlm/memory.hpp"
#include "tlm/platform.hpp"

namespace rvdla::sim {

// Main RAM, external memory, and the local memories of a pipeline's engines.
class Memories {
 public:
  explicit Memories(const PlatformConfig& config);

  // Each engine but the first has a local memory, with one port for itself and one for the link.
  void add_local_memories(const AcceleratorConfig& config, Interconnect& bus);

  // The host's address of these bytes, or null unless they lie within one memory.
  std::uint8_t* locate(Address address, Bytes bytes) const;

  Memory ram;
  Memory external;

 private:
  std::deque<Memory> local_;  // From engine 1 on.
};

}  // namespace rvdla::sim
