#include "models/core/instruction_cache.hpp"

#include <algorithm>
#include <cstring>

namespace rvdla::core {
namespace {

// No line starts at an odd address.
constexpr Address kEmpty = 1;

}  // namespace

InstructionCache::InstructionCache(const CacheShape& shape, Bus& bus)
    : shape_(shape),
      bus_(bus),
      line_bits_(__builtin_ctz(shape.line_bytes)),
      set_mask_(sets() - 1),
      data_(shape.bytes),
      incoming_(shape.line_bytes) {
  ways_.reserve(shape.bytes / shape.line_bytes);
  for (std::uint32_t offset = 0; offset < shape.bytes; offset += shape.line_bytes) {
    ways_.push_back({kEmpty, offset});
  }
}

BusReply InstructionCache::fetch(Address word, Cycles at) {
  const Address line = word & ~(shape_.line_bytes - 1);
  Way* const first = &ways_[first_way(word)];
  Way* const last = first + shape_.ways - 1;
  Way* way = std::find_if(first, last, [line](const Way& each) { return each.line == line; });

  BusReply reply{true};
  if (way->line != line) {
    ++misses_;
    reply = bus_.fetch(line, incoming_.data(), shape_.line_bytes, at);
    if (!reply.ok) return reply;
    evict(*way);
    way->line = line;
    std::copy(incoming_.begin(), incoming_.end(), &data_[way->offset]);
  }
  std::memcpy(&reply.data, &data_[way->offset + (word - line)], sizeof reply.data);
  std::rotate(first, way, way + 1);
  return reply;
}

const std::uint8_t* InstructionCache::find(Address address) const {
  const Address line = address & ~(shape_.line_bytes - 1);
  const Way* const first = &ways_[first_way(address)];
  for (const Way* way = first; way != first + shape_.ways; ++way) {
    if (way->line == line) return &data_[way->offset + (address - line)];
  }
  return nullptr;
}

void InstructionCache::invalidate() {
  for (Way& way : ways_) evict(way);
}

void InstructionCache::evict(Way& way) {
  if (way.line != kEmpty && on_evict) on_evict(way.line, &data_[way.offset]);
  way.line = kEmpty;
}

}  // namespace rvdla::core
