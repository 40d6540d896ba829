#pragma once

#include <cstdint>
#include <string_view>

#include "spec/units.hpp"

namespace rvdla::dla {

// A command that the accelerator carries out, and the cycles for which it holds the port or the
// engine.
struct CommandEvent {
  std::uint32_t index;  // In its list.
  std::string_view bytes;
  Cycles start;
  Cycles end;
};

}  // namespace rvdla::dla
