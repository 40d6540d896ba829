#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "models/core/bus.hpp"
#include "models/core/config.hpp"
#include "models/core/fetch_queue.hpp"
#include "models/core/instruction_cache.hpp"

namespace rvdla::core {

// What is behind the instruction port, for the model and the RTL alike: main RAM's own port, and
// for any other address the bus, through the instruction cache if there is one.
class BusFetcher final : public FetchPort {
 public:
  BusFetcher(const CacheShape& cache, Bus& bus, const DirectMemory& ram);

  BusReply fetch(Address word, Cycles at);
  std::uint32_t grant(Address word, Cycles at) override;
  // Whether the fetch of this address's word, if it is still in the queue, got a bus error.
  bool failed(Address address) const;
  // Half a word of code from outside main RAM as a fetch would find it, in no time.
  std::optional<std::uint16_t> peek(Address address);

  // Null if there is none.
  InstructionCache* cache() { return cache_ ? &*cache_ : nullptr; }
  // For fence.i.
  void invalidate();
  // How many fetches have gone over the bus.
  std::uint64_t bus_fetches() const { return cache_ ? cache_->misses() : uncached_fetches_; }

 private:
  Bus& bus_;
  DirectMemory ram_;
  std::optional<InstructionCache> cache_;
  std::uint64_t uncached_fetches_ = 0;
  // The last words that failed: more of them than a queue holds.
  std::array<Address, 2 * kMaxFetchWords> failed_words_{};
  std::uint64_t failures_ = 0;
};

}  // namespace rvdla::core
