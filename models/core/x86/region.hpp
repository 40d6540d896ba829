#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "models/core/context.hpp"

namespace rvdla::core::x64 {

struct Node {
  Address pc;
  Instruction instruction;
  bool interpreted;         // Translated code stops before it.
  unsigned jumps_here = 0;  // From inside the region.
  bool loop_head = false;
  // A branch over the next node alone, which is plain arithmetic that nothing else leads to.
  bool skips_one = false;

  Address next() const { return pc + instruction.length(); }
  // A branch or plain jump. A call leaves the region, so that its return is predicted.
  bool has_local_target() const {
    return !interpreted && (instruction.kind() == Kind::Branch ||
                            (instruction.op() == Op::Jal && instruction.rd == kSink));
  }
  bool falls_through() const { return !interpreted && instruction.kind() != Kind::Jump; }
};

// The unit of translation: the code that an entry point reaches without a call or an indirect jump,
// in address order. It is often a whole function, loops included.
class Region {
 public:
  Region(Context& context, Address entry);

  Address entry() const { return entry_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  std::optional<std::size_t> index_of(Address pc) const;

  // The most cycles that can pass between two checks of the deadline, which are at the entry and at
  // each backward jump.
  std::int32_t longest_path() const { return longest_path_; }
  // How much each guest register is used inside loops.
  const std::array<std::uint32_t, 33>& loop_uses() const { return loop_uses_; }

 private:
  void discover(Context& context);
  void find_loops();
  void find_selects();
  void find_longest_path(const Context& context);

  Address entry_;
  std::vector<Node> nodes_;
  std::int32_t longest_path_ = 0;
  std::array<std::uint32_t, 33> loop_uses_{};
};

}  // namespace rvdla::core::x64
