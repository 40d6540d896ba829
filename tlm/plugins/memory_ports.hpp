#pragma once

#include "tlm/plugins/pins.hpp"
#include "tlm/plugins/site.hpp"

namespace rvdla::sim {

// Serves a module's OBI master port, or one direction of its AXI4 or AXI4-Lite master port. A
// request that is accepted in one cycle goes to the arbiter in the next. In each cycle drive()
// comes before the pins settle, and sample() after.
class MemoryPort {
 public:
  virtual ~MemoryPort() = default;

  virtual void drive(Cycles cycle) = 0;
  // Returns whether anything has passed in this cycle.
  virtual bool sample(Cycles cycle) = 0;
  // What it needs of the module to end the work that has begun. Null if none has.
  virtual const Pin* awaited() const = 0;
};

// They share the site's one port to memory.
std::vector<std::unique_ptr<MemoryPort>> find_memory_ports(Pins& pins, Site& site);

}  // namespace rvdla::sim
