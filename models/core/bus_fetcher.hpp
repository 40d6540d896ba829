#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/core/bus.hpp"
#include "models/core/config.hpp"
#include "models/core/instruction.hpp"

namespace rvdla::core {

// Fetches code from outside main RAM through the instruction cache, which replaces the least
// recently used line. With no cache it keeps only the last word, and drops that at a jump. As in
// hardware, the cache does not see later writes until fence.i.
class BusFetcher {
 public:
  BusFetcher(const Config& config, Bus& bus);

  // Adds the wait for the fetch to the hart's cycles.
  Instruction fetch(Hart& hart);
  // 32 bits of code in no time; halves with no memory behind them read as 0.
  std::uint32_t peek(Address address);
  void invalidate();

 private:
  struct Line {
    std::optional<Address> address;
    std::uint64_t last_use = 0;
  };

  std::optional<std::uint16_t> half(Address address, Cycles& now);

  const Config& config_;
  Bus& bus_;
  CacheShape shape_;
  std::vector<Line> lines_;
  std::vector<std::uint8_t> data_;
  std::uint64_t uses_ = 0;
};

}  // namespace rvdla::core
