#pragma once

#include "spec/units.hpp"

namespace rvdla::tools {

// A part of the target's memory, and what a run keeps there.
struct MemoryBlock {
  const char* name;
  Address address;
  Bytes bytes;
};

}  // namespace rvdla::tools
