#pragma once

#include "models/memory/timing/port_timing.hpp"
#include "spec/commands.h"

namespace rvdla::compiler {

enum class Unit : std::uint8_t { Cpu, Dla };

// The system that a network is compiled for.
struct Target {
  Unit preferred_unit = Unit::Dla;
  rvdla_dla_build accelerator{};
  // These only guide the choice of slices; the loadable runs from any memory.
  memory::BusShape bus;
  memory::PortTiming loadable_memory;
  memory::PortTiming arena_memory;
};

}  // namespace rvdla::compiler
