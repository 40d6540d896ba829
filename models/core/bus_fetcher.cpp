#include "models/core/bus_fetcher.hpp"

#include <algorithm>
#include <cstring>

namespace rvdla::core {

BusFetcher::BusFetcher(const CacheShape& cache, Bus& bus, const DirectMemory& ram)
    : bus_(bus), ram_(ram) {
  if (cache.bytes != 0) cache_.emplace(cache, bus);
}

BusReply BusFetcher::fetch(Address word, Cycles at) {
  std::uint32_t data = 0;
  if (ram_.holds(word, sizeof data)) {
    std::memcpy(&data, ram_.data + (word - ram_.base), sizeof data);
    return {true, data, ram_.fetch_wait_states};
  }
  if (cache_) return cache_->fetch(word, at);
  ++uncached_fetches_;
  BusReply reply = bus_.fetch(word, reinterpret_cast<std::uint8_t*>(&data), sizeof data, at);
  reply.data = data;
  return reply;
}

std::uint32_t BusFetcher::grant(Address word, Cycles at) {
  if (ram_.holds(word, 4)) return ram_.fetch_wait_states;
  const BusReply reply = fetch(word, at);
  if (!reply.ok) failed_words_[failures_++ % failed_words_.size()] = word;
  return static_cast<std::uint32_t>(reply.wait);
}

bool BusFetcher::failed(Address address) const {
  const auto* end = failed_words_.begin() + std::min<std::size_t>(failures_, failed_words_.size());
  return std::find(failed_words_.begin(), end, address & ~3U) != end;
}

std::optional<std::uint16_t> BusFetcher::peek(Address address) {
  if (failed(address)) return std::nullopt;
  const std::uint8_t* cached = cache_ ? cache_->find(address) : nullptr;
  if (cached == nullptr) return bus_.peek(address);
  return cached[0] | cached[1] << 8;
}

void BusFetcher::invalidate() {
  if (cache_) cache_->invalidate();
}

}  // namespace rvdla::core
