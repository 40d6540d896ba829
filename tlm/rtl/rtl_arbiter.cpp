#include "tlm/rtl/rtl_arbiter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "spec/registers.h"

namespace rvdla::sim {
namespace {

// For the file of its arbiter's waves.
std::string name_of_memory(Address base) {
  if (base == RVDLA_RAM_BASE) return "ram";
  if (base == RVDLA_EXTERNAL_BASE) return "external";
  return fmt::format("{:x}", base);
}

}  // namespace

RtlArbiter::Instance::Instance(const RtlConfig& config, const std::string& name,
                               std::uint32_t requesters)
    : block({"bus", "rvdla_arbiter", {{"Masters", requesters}}}, config, name) {
  block.reset();
}

RtlArbiter::RtlArbiter(const RtlConfig& config, const memory::BusShape& bus, std::uint32_t masters)
    : Arbiter(bus), config_(config), requesters_(1 + masters) {}

void RtlArbiter::add_memory(const memory::Span& span, const memory::PortTiming& timing) {
  Arbiter::add_memory(span, timing);
  const Instance& rtl = instances_.emplace_back(config_, name_of_memory(span.first), requesters_);
  const bool core_has_priority = timing.kind == memory::PortTiming::Kind::Ram;
  rtl.block.port<std::uint8_t>("first_has_priority_i") = core_has_priority;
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

  const bool core_granted = grants == 1;
  if (grants != 0 && !core_granted) {
    memory::Master* master = masters_[__builtin_ctz(grants) - 1];
    grant({master, {address, master->request().value().bytes, cycle}, &port, cycle}, cycle + 1);
  }
  return core_granted;
}

void RtlArbiter::advance(Cycles until) {
  for (;;) {
    Bid first;  // The request that can be decided soonest.
    for (memory::Master* master : masters_) {
      const auto request = master->request();
      if (!request) continue;
      Port* port = port_for({request->address, 1});
      Cycles cycle = request->since;
      if (port != nullptr) cycle = std::max(cycle, instance_of(*port).next_cycle);
      if (cycle < first.start) first = {master, *request, port, cycle};
    }
    if (first.start >= until) return;
    if (first.port == nullptr) {
      grant(first, until);  // With no memory at its address, this refuses it.
    } else {
      tick(*first.port, first.start, std::nullopt);
    }
  }
}

Cycles RtlArbiter::access(Address address, std::uint32_t bytes, Cycles at) {
  advance(at);
  Port& port = *port_for({address, bytes});
  Cycles cycle = std::max(at, instance_of(port).next_cycle);
  for (;; ++cycle) {
    const bool granted = tick(port, cycle, address);
    if (granted) break;
  }
  port.free = cycle + port.timing.cycles(bus_, address, bytes);
  return port.free - at - 1;
}

memory::Arbiter::Forecast RtlArbiter::forecast(Cycles now) {
  const bool active = std::any_of(masters_.begin(), masters_.end(),
                                  [](const memory::Master* master) { return master->request(); });
  return {true, active ? now + 1 : kNever};
}

}  // namespace rvdla::sim
