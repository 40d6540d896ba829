#pragma once

#include <memory>

#include "tlm/plugins/pins.hpp"

namespace rvdla::sim {

// An access by the core to one word of a module's registers.
struct RegisterAccess {
  bool write = false;
  Address offset = 0;
  std::uint32_t data = 0;
  std::uint32_t strobes = 0;
  bool failed = false;
};

// Drives a module's APB, AXI4-Lite, AXI4 or OBI target port. In each cycle drive() comes before the
// pins settle, and sample() after. The access is null if there is none.
class RegisterPort {
 public:
  virtual ~RegisterPort() = default;

  virtual void drive(const RegisterAccess* access) = 0;
  // Returns whether the access ends in this cycle.
  virtual bool sample(RegisterAccess* access, Cycles cycle) = 0;
  // The output that the access is waiting for.
  virtual const Pin& awaited(const RegisterAccess& access) const = 0;
  // Whether its pins can express the access.
  virtual bool carries(const RegisterAccess& access) const = 0;
};

// Null if the module has none.
std::unique_ptr<RegisterPort> find_register_port(Pins& pins);

// The prefixes of a module's OBI ports whose request goes in this direction.
std::set<std::string> obi_prefixes(const Pins& pins, Direction request);

}  // namespace rvdla::sim
