#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "models/core/bus.hpp"
#include "models/core/config.hpp"

namespace rvdla::core {

// A cache in front of the fetch port, which therefore sees prefetches too. A hit has no wait. A
// miss waits for the whole line, which replaces the least recently used one of its set. As in
// hardware, it does not see later writes to a line that it holds.
class InstructionCache {
 public:
  struct Way {
    Address line;
    std::uint32_t offset;  // Of its bytes in the data array.
  };

  InstructionCache(const CacheShape& shape, Bus& bus);

  const CacheShape& shape() const { return shape_; }
  BusReply fetch(Address word, Cycles at);
  // The cache's copy of a byte, or null. It does not count as a use.
  const std::uint8_t* find(Address address) const;
  void invalidate();
  std::uint64_t misses() const { return misses_; }

  // For translated code. The ways of a set follow each other, the most recently used first.
  Way* ways() { return ways_.data(); }
  std::uint32_t sets() const { return shape_.bytes / shape_.line_bytes / shape_.ways; }
  std::uint32_t first_way(Address address) const {
    return (address >> line_bits_ & set_mask_) * shape_.ways;
  }

  // Told of each line that leaves, with the bytes that it held.
  std::function<void(Address line, const std::uint8_t* bytes)> on_evict;

 private:
  void evict(Way& way);

  CacheShape shape_;
  Bus& bus_;
  unsigned line_bits_;
  std::uint32_t set_mask_;
  std::vector<Way> ways_;
  std::vector<std::uint8_t> data_;
  std::vector<std::uint8_t> incoming_;
  std::uint64_t misses_ = 0;
};

}  // namespace rvdla::core
