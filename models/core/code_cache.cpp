#include "models/core/code_cache.hpp"

#include <algorithm>
#include <cstring>

namespace rvdla::core {
namespace {

// The window bounds the host's address space, at 8 bytes of slots for each byte of it.
constexpr std::uint32_t kWindowBytes = 16 << 20;
constexpr std::uint32_t kBytesBeforeEntry = 4 << 20;

// A decoded load depends on the instruction after it, so on at most this many bytes.
constexpr std::uint32_t kMaxReach = 8;

Address window_start(const DirectMemory& ram, Address entry) {
  if (!ram.holds(entry, 2) || entry - ram.base < kWindowBytes - kBytesBeforeEntry) return ram.base;
  return (entry - kBytesBeforeEntry) & ~3U;
}

}  // namespace

CodeCache::CodeCache(const Config& config, const DirectMemory& ram, Address entry)
    : config_(config),
      ram_(ram),
      window_base_(window_start(ram, entry)),
      window_bytes_(std::min(kWindowBytes, ram.bytes - (window_base_ - ram.base))),
      slots_(window_bytes_ / 2 + 2),
      flags_(ram.bytes / 4) {}

std::uint32_t CodeCache::bits_at(Address pc) const {
  std::uint32_t bits = 0;
  if (ram_.holds(pc, 2))
    std::memcpy(&bits, ram_.data + (pc - ram_.base), ram_.holds(pc, 4) ? 4 : 2);
  return bits;
}

Instruction CodeCache::decode_now(Address pc) const {
  const std::uint32_t bits = bits_at(pc);
  const unsigned length = length_of(bits);
  if (!ram_.holds(pc, length)) return fetch_fault(pc + 2);
  // Only a compressed instruction in the upper half of a word needs no new word.
  const bool needs_word = (pc & 2) == 0 || length == 4;
  return decode(bits, bits_at(pc + length), pc, needs_word ? ram_.wait_states : 0, config_);
}

const Instruction& CodeCache::decoded(Address pc) {
  Instruction& entry = slots_[(pc - window_base_) / 2];
  if (entry.op() != Op::Undecoded) return entry;
  if (covers(pc)) {
    entry = decode_now(pc);
    mark(pc, kDecoded);
  } else {
    entry.handler = handler_of(Op::Leave, 4);
  }
  return entry;
}

void CodeCache::mark(Address pc, std::uint8_t flag) {
  const Instruction& entry = *slot(pc);
  const bool looks_ahead = entry.kind() == Kind::Load || entry.kind() == Kind::Atomic;
  const std::uint32_t offset = pc - ram_.base;
  const std::uint32_t end = std::min(offset + entry.length() + (looks_ahead ? 4 : 0), ram_.bytes);
  for (std::uint32_t word = offset / 4; word * 4 < end; ++word) {
    if (flag == kTranslated && (flags_[word] & flag) == 0) translated_words_.push_back(word);
    flags_[word] |= flag;
    flagged_end_ = std::max(flagged_end_, word + 1);
  }
}

void CodeCache::mark_translated(Address pc) { mark(pc, kTranslated); }

void CodeCache::forget_translations() {
  for (const std::uint32_t word : translated_words_) flags_[word] &= ~kTranslated;
  translated_words_.clear();
  translations_stale_ = false;
}

void CodeCache::written(Address address, Bytes bytes) {
  if (!ram_.holds(address, 1)) return;
  const std::uint32_t offset = address - ram_.base;
  const Bytes end = std::min<Bytes>(ceil_div(offset + bytes, 4), flagged_end_);
  for (std::uint32_t word = offset / 4; word < end; ++word) {
    if ((flags_[word] & (kDecoded | kTranslated)) == 0) continue;
    translations_stale_ |= (flags_[word] & kTranslated) != 0;
    flags_[word] &= ~kDecoded;
    const Address first = ram_.base + word * 4;
    for (Address pc = first - (kMaxReach - 2); pc != first + 4; pc += 2) {
      if (covers(pc)) slots_[(pc - window_base_) / 2] = {};
    }
  }
}

}  // namespace rvdla::core
