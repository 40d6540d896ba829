#include "models/core/bus_fetcher.hpp"

#include <algorithm>

#include "models/core/decoder.hpp"

namespace rvdla::core {

BusFetcher::BusFetcher(const Config& config, Bus& bus)
    : config_(config),
      bus_(bus),
      shape_(config.instruction_cache.bytes != 0 ? config.instruction_cache : CacheShape{4, 4, 1}),
      lines_(shape_.bytes / shape_.line_bytes),
      data_(shape_.bytes) {}

void BusFetcher::invalidate() { std::fill(lines_.begin(), lines_.end(), Line{}); }

std::optional<std::uint16_t> BusFetcher::half(Address address, Cycles& now) {
  const Address start = address & ~(shape_.line_bytes - 1);
  const std::size_t first = std::size_t{address / shape_.line_bytes} * shape_.ways % lines_.size();
  Line* const set = &lines_[first];
  Line* line =
      std::find_if(set, set + shape_.ways, [&](auto& way) { return way.address == start; });
  const bool hit = line != set + shape_.ways;
  if (!hit) {
    line = std::min_element(set, set + shape_.ways,
                            [](auto& a, auto& b) { return a.last_use < b.last_use; });
  }
  std::uint8_t* const data = &data_[(line - lines_.data()) * shape_.line_bytes];
  if (!hit) {
    const BusReply reply = bus_.fetch(start, data, shape_.line_bytes, now);
    now += reply.wait;
    if (!reply.ok) return std::nullopt;
    line->address = start;
  }
  line->last_use = ++uses_;
  return data[address - start] | data[address - start + 1] << 8;
}

Instruction BusFetcher::fetch(Hart& hart) {
  if (hart.at_target && config_.instruction_cache.bytes == 0) invalidate();
  const auto low = half(hart.pc, hart.counters.cycles);
  if (!low) return fetch_fault(hart.pc);
  std::uint32_t bits = *low;
  if (length_of(bits) == 4) {
    const auto high = half(hart.pc + 2, hart.counters.cycles);
    if (!high) return fetch_fault(hart.pc + 2);
    bits |= std::uint32_t{*high} << 16;
  }
  const std::uint32_t next = config_.timing.load_use != 0 ? peek(hart.pc + length_of(bits)) : 0;
  return decode(bits, next, hart.pc, 0, config_);
}

std::uint32_t BusFetcher::peek(Address address) {
  return bus_.peek(address).value_or(0) | std::uint32_t{bus_.peek(address + 2).value_or(0)} << 16;
}

}  // namespace rvdla::core
