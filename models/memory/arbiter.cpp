#include "models/memory/arbiter.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

namespace rvdla::memory {
namespace {

// RAM counts as shared this long before a transfer starts: longer than any one instruction can hold
// its port, so that an access that the transfer would wait for is seen.
constexpr Cycles kLeadCycles = 256;

// The cycle after the last that was taken, or `first` if none was.
Cycles end_of_last(const TakenCycles& taken) {
  const Cycles cycles = taken.end - taken.first;
  const void* last = std::memchr(taken.at_first + 1 - cycles, 1, cycles);
  if (last == nullptr) return taken.first;
  return taken.first + (taken.at_first - static_cast<const std::uint8_t*>(last)) + 1;
}

}  // namespace

void Arbiter::add_memory(const Span& span, const PortTiming& timing) {
  ports_.push_back({span, timing});
}

Arbiter::Port* Arbiter::port_for(const Span& span) {
  for (Port& port : ports_) {
    if (Bytes{span.first - port.span.first} + span.bytes <= port.span.bytes) return &port;
  }
  return nullptr;
}

Arbiter::Bid Arbiter::best_bid() {
  bids_.clear();
  Bid best;
  for (Master* master : masters_) {
    const std::optional<Request> request = master->request();
    if (!request) continue;
    // A bid with no port is refused.
    const bool faulty = faulty_.overlaps({request->address, request->bytes});
    Port* port = faulty ? nullptr : port_for({request->address, 1});
    Cycles start = request->since;
    if (port != nullptr) start = std::max(start, port->free);
    while (port != nullptr && port->taken.holds(start)) ++start;
    bids_.push_back({master, *request, port, start});
    if (std::tie(start, request->since) < std::tie(best.start, best.request.since))
      best = bids_.back();
  }
  for (const Bid& rival : bids_) {
    if (rival.master == best.master) continue;
    // One that wants another port cannot want this one before it has had its burst.
    Cycles earliest = rival.start;
    if (rival.port != best.port && rival.port != nullptr)
      earliest += rival.port->timing.cycles(bus_, rival.request.address, rival.request.bytes);
    best.rival_start = std::min(best.rival_start, earliest);
  }
  return best;
}

void Arbiter::grant(const Bid& bid, Cycles until) {
  if (bid.port == nullptr) {
    bid.master->refuse(bid.start + 1);
    return;
  }
  Port& port = *bid.port;
  const Address address = bid.request.address;
  Bytes bytes = bid.request.bytes;
  const bool takes_run = port.timing.kind == PortTiming::Kind::Ram &&
                         !faulty_.overlaps({address, bid.request.run_bytes});
  if (takes_run) bytes = std::max(bid.request.bytes, bid.request.run_bytes);
  bytes = std::min(bytes, port.span.bytes - (address - port.span.first));
  port.free = bid.start + port.timing.cycles(bus_, address, bytes);
  // In RAM, only as many beats at once as start before anyone else could want the port.
  const Cycles limit = std::max(bid.start + 1, std::min(until, bid.rival_start));
  if (bid.start < port.taken.end) {
    const Bytes wanted = bus_.beats(address, bytes);
    Bytes beats = 0;
    port.free = bid.start;
    while (beats < wanted && port.free < limit) {
      const Cycles end = std::min(limit, port.free + wanted - beats);
      beats += end - port.free - port.taken.count(port.free, end);
      port.free = end;
    }
    while (port.taken.holds(port.free - 1)) --port.free;
    bytes = std::min(bytes, beats * bus_.port_bytes - bus_.offset_in_beat(address));
  } else if (port.timing.kind == PortTiming::Kind::Ram && port.free > limit) {
    const Bytes beats = ceil_div(limit - bid.start, 1 + port.timing.wait_states);
    bytes = std::min(bytes, beats * bus_.port_bytes - bus_.offset_in_beat(address));
    port.free = bid.start + port.timing.cycles(bus_, address, bytes);
  }
  bid.master->grant(bytes, bid.start, port.free);
}

void Arbiter::advance(Cycles until) {
  for (Bid bid = best_bid(); bid.start < until; bid = best_bid()) grant(bid, until);
}

bool Arbiter::waiting_for(const Port& port, Cycles before) {
  return std::any_of(masters_.begin(), masters_.end(), [&](const Master* master) {
    const std::optional<Request> request = master->request();
    return request && request->since < before &&
           !faulty_.overlaps({request->address, request->bytes}) &&
           port_for({request->address, 1}) == &port;
  });
}

Cycles Arbiter::access(Address address, std::uint32_t bytes, Cycles at) {
  advance(at);
  Port& port = *port_for({address, bytes});
  if (port.timing.kind == PortTiming::Kind::External) {
    // The core is stalled meanwhile, so masters may pass `at` without running ahead of it.
    while (waiting_for(port, at)) grant(best_bid(), at);
  }
  port.free = std::max(at, port.free) + port.timing.cycles(bus_, address, bytes);
  return port.free - at - 1;
}

Cycles Arbiter::fetch(Address address, std::uint32_t bytes, Cycles at, const PortTiming& timing) {
  access(address, bytes, at);
  Port& port = *port_for({address, bytes});
  const Cycles start = port.free - port.timing.cycles(bus_, address, bytes);
  port.free = start + timing.cycles(bus_, address, bytes);
  return port.free - at - 1;
}

void Arbiter::give_way(Address address, const TakenCycles& taken) {
  const Cycles end = end_of_last(taken);
  if (end == taken.first) return;
  Port& port = *port_for({address, 1});
  port.taken = taken;
  advance(end - 1);
  port.taken = {};
  port.free = end;
}

void Arbiter::add_spans(std::vector<Span>& spans) const {
  for (const Master* master : masters_) {
    if (!master->request()) continue;
    const RemainingTransfer remaining = master->outlook();
    spans.insert(spans.end(), remaining.spans.begin(), remaining.spans.end());
  }
  if (later_.commands.bytes == 0) return;
  spans.push_back(later_.commands);
  spans.insert(spans.end(), later_.spans.begin(), later_.spans.end());
}

bool Arbiter::forecast_depends_on(const Span& span) const { return later_.commands.overlaps(span); }

bool Arbiter::is_sound(const Span& span) {
  return port_for(span) != nullptr && !faulty_.overlaps(span);
}

// Returns the bytes that are sure to follow the master's present transfer.
Bytes Arbiter::foresee(const Master& master) {
  later_.bytes = 0;
  later_.spans.clear();
  master.look_ahead(later_);
  bool is_sure = is_sound(later_.commands);
  for (const Span& span : later_.spans) is_sure = is_sure && is_sound(span);
  // No other master gets beyond its present transfer before the next forecast.
  for (const Master* other : masters_) {
    if (other == &master || !other->request()) continue;
    for (const Span& span : other->outlook().spans) is_sure = is_sure && !forecast_depends_on(span);
  }
  if (is_sure) return later_.bytes;
  later_.commands = {};
  return 0;
}

Arbiter::Forecast Arbiter::forecast(Cycles now) {
  const bool looks_further = std::exchange(looks_further_, false);
  later_.commands = {};
  Forecast result{false, kNever};
  const auto add = [&result](bool shared, Cycles horizon) {
    if (shared) result.ram_shared = true;
    result.horizon = std::min(result.horizon, horizon);
  };
  for (const Master* master : masters_) {
    const std::optional<Request> request = master->request();
    if (!request) continue;
    const RemainingTransfer remaining = master->outlook();
    if (!remaining.started && request->since > now + kLeadCycles) {
      add(false, request->since - kLeadCycles);
      continue;
    }
    // A transfer that strays outside the memories can end with any request.
    const bool valid = is_sound(remaining.spans[0]) && is_sound(remaining.spans[1]);
    Bytes bytes = remaining.bytes;
    if (valid && looks_further && later_.commands.bytes == 0) bytes += foresee(*master);
    const Cycles least = valid ? ceil_div(bytes, bus_.port_bytes) : 1;
    add(true, std::max(now, request->since) + least);
  }
  for (const Port& port : ports_) {
    // A beat with wait states can outlast its master's work.
    const bool held = port.timing.kind == PortTiming::Kind::Ram && port.free > now;
    if (held && !result.ram_shared) add(true, port.free);
  }
  return result;
}

}  // namespace rvdla::memory
