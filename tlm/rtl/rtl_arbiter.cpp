#include "tlm/rtl/rtl_arbiter.hpp"

#include <algorithm>
#include <cstring>

namespace rvdla::sim {
namespace {

// The core, the accelerator and the DMA engine.
constexpr std::uint32_t kRequesters = 3;

}  // namespace

RtlArbiter::Instance::Instance(const RtlConfig& config, const std::string& name, bool core_first)
    : block({"bus", "rvdla_arbiter", {{"Masters", kRequesters}}}, config, name) {
  block.port<std::uint8_t>("first_has_priority_i") = core_first;
  block.reset();
}

RtlArbiter::RtlArbiter(const RtlConfig& config, const memory::BusShape& bus)
    : Arbiter(bus), ram_(config, "ram", true), external_(config, "external", false) {}

RtlArbiter::Instance& RtlArbiter::instance_of(const Port& port) {
  return port.timing.kind == memory::PortTiming::Kind::Ram ? ram_ : external_;
}

bool RtlArbiter::tick(Port& port, Cycles cycle, std::optional<Address> core) {
  Instance& rtl = instance_of(port);
  const auto ask = [&rtl](std::size_t requester, Address address) {
    rtl.requests |= 1U << requester;
    std::memcpy(rtl.addresses + sizeof address * requester, &address, sizeof address);
  };
  rtl.requests = 0;
  if (core) ask(0, *core);
  for (std::size_t i = 0; i < masters_.size(); ++i) {
    const auto request = masters_[i]->request();
    if (request && request->since <= cycle && port_for({request->address, 1}) == &port) {
      ask(i + 1, request->address);
    }
  }
  rtl.ready = port.free <= cycle;
  rtl.block.settle();
  const unsigned grants = rtl.grants;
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
