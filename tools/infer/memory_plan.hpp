#pragma once

#include "compiler/loadable/file.hpp"
#include "support/error.hpp"
#include "tools/record/memory_block.hpp"
#include "tools/settings/settings.hpp"

namespace rvdla::tools {

struct Placement {
  MemoryKind loadable = MemoryKind::Ram;
  MemoryKind arena = MemoryKind::Ram;
};

// The arena in the system's memory. Engines after the first have theirs in their own.
Bytes shared_arena_bytes(const compiler::Loadable& loadable);

// What the settings leave open goes in RAM if it fits there, activations first.
Placement choose_placement(const Settings& settings, Bytes reserved_ram,
                           const compiler::Loadable& loadable, const Warn& warn);

// Hands out target memory from the bottom up.
class MemoryPlan {
 public:
  explicit MemoryPlan(Bytes firmware_bytes) {
    allocate("firmware", MemoryKind::Ram, firmware_bytes);
  }

  // Each block starts on a boundary of the largest burst, so that its cycles do not depend on what
  // else is in memory.
  static Bytes block_bytes(Bytes bytes) { return round_up(bytes, 4096); }

  Address allocate(const char* name, MemoryKind memory, Bytes bytes);
  const std::vector<MemoryBlock>& blocks() const { return blocks_; }

  // What is still free of a memory of this size, or of the largest if that is 0.
  Bytes room(MemoryKind memory, Bytes size) const;

  // Sizes the memories that the settings left open, and checks those that they fixed.
  void size_memories(sim::PlatformConfig& platform) const;

 private:
  std::vector<MemoryBlock> blocks_;
  Bytes ram_used_ = 0;
  Bytes external_used_ = 0;
};

}  // namespace rvdla::tools
