#pragma once

#include <cstdint>
#include <vector>

#include "models/core/bus.hpp"
#include "models/core/config.hpp"
#include "models/core/decoder.hpp"
#include "models/core/instruction.hpp"
#include "models/core/instruction_cache.hpp"
#include "models/memory/zero_pages.hpp"

namespace rvdla::core {

// Decoded instructions of one memory, kept true to what a fetch would find there. It is a host-side
// cache with no effect on timing. It covers a window around the entry point, which ends before a
// prefetch could leave the memory. Other code is decoded each time.
class CodeCache {
 public:
  // Flags for each word of the memory. A store to a flagged word takes the slow path.
  static constexpr std::uint8_t kDecoded = 1;
  static constexpr std::uint8_t kTranslated = 2;
  static constexpr std::uint8_t kWatched = 4;

  // The memories that a load or store goes to, as a set of bits.
  static constexpr std::uint8_t kToRam = 1;
  static constexpr std::uint8_t kToExternal = 2;

  // `cache` is in front of the memory, or null.
  CodeCache(const Config& config, const DirectMemory& memory, Address entry,
            const InstructionCache* cache = nullptr);

  Address window_base() const { return window_base_; }
  std::uint32_t window_bytes() const { return window_bytes_; }
  bool covers(Address pc) const { return pc - window_base_ < window_bytes_; }

  // The entry for a covered pc, which may be Undecoded. Two more follow the window's last.
  const Instruction* slot(Address pc) const { return &slots_[(pc - window_base_) / 2]; }
  const Instruction& decoded(Address pc);
  Instruction decode_now(Address pc) const;

  // Notes where the load or store at a covered pc has gone. If its translation cannot go there and
  // this keeps happening, the translations become stale.
  void note_access(Address pc, std::uint8_t memory);
  // The memories that a translation of it is to reach: those noted, and `also`.
  std::uint8_t memories_to_translate(Address pc, std::uint8_t also);

  const std::uint8_t* flags() const { return flags_.data(); }
  bool watched(Address address) const {
    return (flags_[(address - memory_.base) / 4] & kWatched) != 0;
  }
  void watch(Address address) { flags_[(address - memory_.base) / 4] |= kWatched; }

  // These instructions decode as Leave, so that both engines leave them to step().
  void set_breakpoints(const std::vector<Address>& addresses);

  // Forgets what depended on these bytes. The range may lie outside the memory.
  void written(Address address, Bytes bytes);
  bool has_code_in(const memory::Span& span) const;

  // Notes that host code was made from the instruction at `pc`.
  void mark_translated(Address pc);
  bool translations_stale() const { return translations_stale_; }
  void make_translations_stale() { translations_stale_ = true; }
  void forget_translations();

 private:
  struct AccessSite {
    std::uint8_t seen;
    std::uint8_t translated;
    std::uint16_t misses;
  };

  std::uint32_t half_at(Address address) const;
  void mark(Address pc, std::uint8_t flag);

  const Config& config_;
  DirectMemory memory_;
  const InstructionCache* cache_;
  Address window_base_;
  std::uint32_t window_bytes_;
  memory::ZeroPages<Instruction> slots_;
  memory::ZeroPages<AccessSite> sites_;
  memory::ZeroPages<std::uint8_t> flags_;
  std::uint32_t flagged_end_ = 0;  // No word from this index on holds code.
  std::vector<std::uint32_t> translated_words_;
  std::vector<Address> breakpoints_;
  bool translations_stale_ = false;
};

}  // namespace rvdla::core
