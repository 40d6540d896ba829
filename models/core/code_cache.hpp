#pragma once

#include <cstdint>
#include <vector>

#include "models/core/bus.hpp"
#include "models/core/config.hpp"
#include "models/core/decoder.hpp"
#include "models/core/instruction.hpp"
#include "models/memory/zero_pages.hpp"

namespace rvdla::core {

// What it costs to resume at a jump's target, beyond the jump itself.
struct TargetCost {
  std::uint32_t stall = 0;
  std::uint32_t wait = 0;
};

// Decoded instructions of main RAM, kept true to its contents. It is a host-side cache with no
// effect on timing. It covers a window around the entry point; other code is decoded each time.
class CodeCache {
 public:
  // Flags for each word of RAM. A store to a flagged word takes the slow path.
  static constexpr std::uint8_t kDecoded = 1;
  static constexpr std::uint8_t kTranslated = 2;
  static constexpr std::uint8_t kWatched = 4;

  CodeCache(const Config& config, const DirectMemory& ram, Address entry);

  Address window_base() const { return window_base_; }
  std::uint32_t window_bytes() const { return window_bytes_; }
  bool covers(Address pc) const { return pc - window_base_ < window_bytes_; }

  // The entry for a covered pc, which may be Undecoded. Two more follow the window's last.
  const Instruction* slot(Address pc) const { return &slots_[(pc - window_base_) / 2]; }
  const Instruction& decoded(Address pc);
  Instruction decode_now(Address pc) const;

  // For a target in RAM. One in the upper half of a word needs that word fetched, and then stalls
  // if the instruction goes on in the next.
  TargetCost target_cost(Address target) const {
    if ((target & 2) == 0) return {};
    const bool split = length_of(ram_.data[target - ram_.base]) == 4;
    return {split ? config_.timing.split_target : 0, ram_.wait_states};
  }

  const std::uint8_t* flags() const { return flags_.data(); }
  bool watched(Address address) const {
    return (flags_[(address - ram_.base) / 4] & kWatched) != 0;
  }
  void watch(Address address) { flags_[(address - ram_.base) / 4] |= kWatched; }

  // Forgets what depended on these bytes. The range may lie outside RAM.
  void written(Address address, Bytes bytes);

  // Notes that host code was made from the instruction at `pc`.
  void mark_translated(Address pc);
  bool translations_stale() const { return translations_stale_; }
  void forget_translations();

 private:
  std::uint32_t bits_at(Address pc) const;
  void mark(Address pc, std::uint8_t flag);

  const Config& config_;
  DirectMemory ram_;
  Address window_base_;
  std::uint32_t window_bytes_;
  memory::ZeroPages<Instruction> slots_;
  memory::ZeroPages<std::uint8_t> flags_;
  std::uint32_t flagged_end_ = 0;  // No word from this index on holds code.
  std::vector<std::uint32_t> translated_words_;
  bool translations_stale_ = false;
};

}  // namespace rvdla::core
