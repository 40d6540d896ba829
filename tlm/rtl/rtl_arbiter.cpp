#include "tlm/rtl/rtl_arbiter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "spec/registers.h"

namespace rvdla::sim {

RtlArbiter::Instance::Instance(const RtlConfig& config, const std::string& name,
                               std::uint32_t requesters)
    : block({"bus", "rvdla_arbiter", {{"Masters", requesters}}}, config, name) {
  block.reset();
}

RtlArbiter::RtlArbiter(const RtlConfig& config, const memory::BusShape& bus, std::uint32_t masters)
    : Arbiter(bus), config_(config), requesters_(1 + masters) {}

void RtlArbiter::add_memory(const memory::Span& span, const memory::PortTiming& timing) {
  Arbiter::add_memory(span, timing);
  const std::string name = span.first == RVDLA_RAM_BASE        ? "ram"
                           : span.first == RVDLA_EXTERNAL_BASE ? "external"
                                                               : fmt::format("{:x}", span.first);
  instances_.emplace_back(config_, name, requesters_)
      .block.port<std::uint8_t>("first_has_priority_i") =
      timing.kind == memory::PortTiming::Kind::Ram;
}

bool RtlArbiter::tick(Port& port, Cycles cycle, std::optional<Address> core) {
  Instance& rtl = instance_of(port);
  std::uint32_t requests = 0;
  const auto ask = [&](std::size_t requester, Address address) {
    requests |= 1U << requester;
    std::memcpy(rtl.addresses + sizeof address * requester, &address, sizeof address);
  };
  if (core) ask(0, *core);
  for (std::size_t i = 0; i < masters_.size(); ++i) {
    const auto request = masters_[i]->request();
    if (request && request->since <= cycle && port_for({request->address, 1}) == &port) {
      ask(i + 1, request->address);
    }
  }
  std::memcpy(rtl.requests, &requests, ceil_div(requesters_, 8));
  rtl.ready = port.free <= cycle;
  rtl.block.settle();
  std::uint32_t grants = 0;
  std::memcpy(&grants, rtl.grants, ceil_div(requesters_, 8));
  const Address address = rtl.granted_address;
  rtl.block.clock(cycle);
  rtl.next_cycle = cycle + 1;

  if (grants > 1) {
    memory::Master* master = masters_[__builtin_ctz(grants) - 1];
    grant({master, {address, master->request().value().bytes, cycle}, &port, cycle}, cycle + 1);
  }
  return grants == 1;
}

void RtlArbiter::advance(Cycles until) {
  for (;;) {
    Bid first;
    for (memory::Master* master : masters_) {
      const auto request = master->request();
      if (!request) continue;
      Port* port = port_for({request->address, 1});
      const Cycles cycle =
          std::max(request->since, port != nullptr ? instance_of(*port).next_cycle : 0);
      if (cycle < first.start) first = {master, *request, port, cycle};
    }
    if (first.start >= until) return;
    if (first.port == nullptr) {
      grant(first, until);
    } else {
      tick(*first.port, first.start, std::nullopt);
    }
  }
}

Cycles RtlArbiter::access(Address address, std::uint32_t bytes, Cycles at) {
  advance(at);
  Port& port = *port_for({address, bytes});
  Cycles cycle = std::max(at, instance_of(port).next_cycle);
  while (!tick(port, cycle, address)) ++cycle;
  port.free = cycle + port.timing.cycles(bus_, address, bytes);
  return port.free - at - 1;
}

memory::Arbiter::Forecast RtlArbiter::forecast(Cycles now) {
  const bool active = std::any_of(masters_.begin(), masters_.end(),
                                  [](const memory::Master* master) { return master->request(); });
  return {true, active ? now + 1 : kNever};
}

}  // namespace rvdla::sim
