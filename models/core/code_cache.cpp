#include "models/core/code_cache.hpp"

#include <algorithm>

namespace rvdla::core {
namespace {

// The window bounds the host's address space, at 8 bytes of slots for each byte of it.
constexpr std::uint32_t kWindowBytes = 16 << 20;
constexpr std::uint32_t kBytesBeforeEntry = 4 << 20;

// No prefetch from within the window reaches beyond this many bytes after it.
constexpr std::uint32_t kPrefetchBytes = 4 * (kMaxFetchWords + 2);
// Translating everything again costs about as much as this many accesses in the interpreter.
constexpr std::uint16_t kMissesBeforeRetranslation = 4096;

Address window_start(const DirectMemory& memory, Address entry) {
  if (!memory.holds(entry, 2) || entry - memory.base < kWindowBytes - kBytesBeforeEntry)
    return memory.base;
  return (entry - kBytesBeforeEntry) & ~3U;
}

}  // namespace

CodeCache::CodeCache(const Config& config, const DirectMemory& memory, Address entry,
                     const InstructionCache* cache)
    : config_(config),
      memory_(memory),
      cache_(cache),
      window_base_(window_start(memory, entry)),
      window_bytes_(
          std::min(kWindowBytes, memory.bytes - (window_base_ - memory.base) - kPrefetchBytes)),
      slots_(window_bytes_ / 2 + 2),
      sites_(window_bytes_ / 2),
      flags_(memory.bytes / 4) {}

std::uint32_t CodeCache::half_at(Address address) const {
  const std::uint8_t* bytes = cache_ != nullptr ? cache_->find(address) : nullptr;
  if (bytes == nullptr) bytes = memory_.data + (address - memory_.base);
  return bytes[0] | bytes[1] << 8;
}

Instruction CodeCache::decode_now(Address pc) const {
  const std::uint32_t low = half_at(pc);
  if (length_of(low) == 2) return decode(low, pc, config_.isa);
  if (!memory_.holds(pc, 4)) return fetch_fault(pc + 2, 4);
  return decode(low | half_at(pc + 2) << 16, pc, config_.isa);
}

const Instruction& CodeCache::decoded(Address pc) {
  Instruction& entry = slots_[(pc - window_base_) / 2];
  if (entry.op() != Op::Undecoded) return entry;
  const bool is_breakpoint = std::count(breakpoints_.begin(), breakpoints_.end(), pc) != 0;
  if (covers(pc) && !is_breakpoint) {
    entry = decode_now(pc);
    mark(pc, kDecoded);
  } else {
    entry.handler = handler_of(Op::Leave, 4);
  }
  return entry;
}

void CodeCache::set_breakpoints(const std::vector<Address>& addresses) {
  breakpoints_.insert(breakpoints_.end(), addresses.begin(), addresses.end());
  for (const Address old_or_new : breakpoints_) {
    if (!covers(old_or_new)) continue;
    slots_[(old_or_new - window_base_) / 2] = {};
    translations_stale_ = true;
  }
  breakpoints_ = addresses;
}

void CodeCache::mark(Address pc, std::uint8_t flag) {
  const std::uint32_t offset = pc - memory_.base;
  const std::uint32_t end = offset + slot(pc)->length();
  for (std::uint32_t word = offset / 4; word * 4 < end; ++word) {
    if (flag == kTranslated && (flags_[word] & flag) == 0) translated_words_.push_back(word);
    flags_[word] |= flag;
    flagged_end_ = std::max(flagged_end_, word + 1);
  }
}

void CodeCache::mark_translated(Address pc) { mark(pc, kTranslated); }

void CodeCache::note_access(Address pc, std::uint8_t memory) {
  AccessSite& site = sites_[(pc - window_base_) / 2];
  site.seen |= memory;
  if (site.translated == 0 || (site.translated & memory) != 0) return;
  ++site.misses;
  if (site.misses == kMissesBeforeRetranslation) translations_stale_ = true;
}

std::uint8_t CodeCache::memories_to_translate(Address pc, std::uint8_t also) {
  AccessSite& site = sites_[(pc - window_base_) / 2];
  std::uint8_t memories = site.seen | also;
  if (memories == 0) memories = kToRam;
  // An earlier translation that reaches fewer may still be in use.
  if (site.translated == 0 || site.misses >= kMissesBeforeRetranslation) site.translated = memories;
  return memories;
}

bool CodeCache::has_code_in(const memory::Span& span) const {
  if (!span.overlaps({memory_.base, memory_.bytes})) return false;
  const std::uint32_t offset = std::max(span.first, memory_.base) - memory_.base;
  const Bytes end =
      std::min<Bytes>(ceil_div(span.first + span.bytes - memory_.base, 4), flagged_end_);
  for (std::uint32_t word = offset / 4; word < end; ++word) {
    if ((flags_[word] & (kDecoded | kTranslated)) != 0) return true;
  }
  return false;
}

void CodeCache::forget_translations() {
  for (const std::uint32_t word : translated_words_) flags_[word] &= ~kTranslated;
  translated_words_.clear();
  translations_stale_ = false;
}

void CodeCache::written(Address address, Bytes bytes) {
  if (!memory_.holds(address, 1)) return;
  const std::uint32_t offset = address - memory_.base;
  const Bytes end = std::min<Bytes>(ceil_div(offset + bytes, 4), flagged_end_);
  for (std::uint32_t word = offset / 4; word < end; ++word) {
    if ((flags_[word] & (kDecoded | kTranslated)) == 0) continue;
    translations_stale_ |= (flags_[word] & kTranslated) != 0;
    flags_[word] &= ~kDecoded;
    const Address first = memory_.base + word * 4;
    for (Address pc = first - 2; pc != first + 4; pc += 2) {
      if (covers(pc)) slots_[(pc - window_base_) / 2] = {};
    }
  }
}

}  // namespace rvdla::core
