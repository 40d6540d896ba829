#pragma once

#include <cstddef>
#include <optional>

#include "spec/commands.h"
#include "spec/units.hpp"

namespace rvdla::sim {

// What the platform needs of an accelerator beyond its sockets, be it the model or the RTL.
class AcceleratorControl {
 public:
  virtual ~AcceleratorControl() = default;

  // In no simulated time. Nothing while it is busy or unloaded.
  virtual std::optional<rvdla_dla_counters> counters() = 0;

  // Makes an idle accelerator answer with bus errors, until it is loaded again.
  virtual void unload(Cycles at) = 0;
  virtual void load(std::size_t bitstream) = 0;
};

}  // namespace rvdla::sim
