#include <fmt/core.h>

#include "tlm/plugins/memory_ports.hpp"
#include "tlm/plugins/register_ports.hpp"
#include "tlm/plugins/verilog_blocks.hpp"

namespace rvdla::sim {
namespace {

// A module that has a busy output is clocked for this long after it was last at work, so that a
// start or an interrupt can pass through its flip-flops.
constexpr Cycles kRunOnCycles = 16;

// While it is clocked it has an event for each cycle, which keeps the core in step with it. What
// memory gives it in a cycle depends on the core's access then, so each cycle is evaluated at the
// start of the next.
class VerilogDevice : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(VerilogDevice);
  VerilogDevice(const sc_core::sc_module_name& name, Site& site, const RtlConfig& config)
      : sc_module(name),
        site_(site),
        pins_(site.config, config),
        registers_(find_register_port(pins_)),
        masters_(find_memory_ports(pins_, site)),
        busy_(pins_.find(Direction::Out, {"busy"})),
        request_(pins_.find(Direction::Out, {"irq", "interrupt", "intr"})) {
    if (!registers_ && site.config.registers.bytes != 0)
      pins_.refuse("has no APB, AXI or OBI target port: no input paddr, awaddr or req");
    if (!request_ && site.config.interrupt != 0)
      pins_.refuse("has no output irq, interrupt or intr");
    socket_.register_b_transport(this, &VerilogDevice::transport);
    if (registers_) site.map(socket_);
    if (site.config.interrupt != 0)
      interrupt_.emplace("interrupt", site.clock()).out(site.interrupt());
    pins_.reset();
    SC_METHOD(tick);
    sensitive << next_cycle_;
  }

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
    const unsigned bytes = payload.get_data_length();
    const unsigned lane = payload.get_address() % 4;
    RegisterAccess access{payload.is_write(), static_cast<Address>(payload.get_address() - lane)};
    auto* lanes = reinterpret_cast<std::uint8_t*>(&access.data) + lane;
    if (access.write) std::memcpy(lanes, payload.get_data_ptr(), bytes);
    access.strobes = ((1U << bytes) - 1) << lane;
    if (!registers_->carries(access))
      return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);

    access_ = &access;
    access_since_ = site_.clock().now();
    next_cycle_.notify(site_.clock().duration(1));
    wait(answered_);
    if (!access.write) std::memcpy(payload.get_data_ptr(), lanes, bytes);
    payload.set_response_status(access.failed ? tlm::TLM_GENERIC_ERROR_RESPONSE
                                              : tlm::TLM_OK_RESPONSE);
  }

  void tick() {
    const Cycles now = site_.clock().now();
    if (now != 0) {
      site_.complex.bus.advance(now);
      evaluate(now - 1);
    }
    if (interrupt_) interrupt_->set(request_.high(), now);
    const bool busy = !busy_ || busy_.high() || awaited_by_masters() != nullptr;
    site_.set_busy(busy);
    if (!busy) last_progress_ = now;
    if (busy || access_ != nullptr) clocked_until_ = now + kRunOnCycles;
    if (now < clocked_until_) next_cycle_.notify(site_.clock().duration(1));
  }

  void evaluate(Cycles cycle) {
    RegisterAccess* const access = cycle >= access_since_ ? access_ : nullptr;
    if (registers_) registers_->drive(access);
    for (const auto& master : masters_) master->drive(cycle);
    pins_.block().settle();
    for (const auto& master : masters_) {
      const bool has_moved = master->sample(cycle);
      if (has_moved) last_progress_ = cycle;
    }
    const bool answered = registers_ && registers_->sample(access, cycle);
    if (answered) {
      access_ = nullptr;
      clocked_until_ = cycle + 1 + kRunOnCycles;
      answered_.notify();
    }
    check_timeouts(cycle);
    pins_.block().clock(cycle);
  }

  const Pin* awaited_by_masters() const {
    for (const auto& master : masters_) {
      if (const Pin* pin = master->awaited()) return pin;
    }
    return nullptr;
  }

  void check_timeouts(Cycles cycle) {
    const Cycles timeout = site_.config.timeout;
    const auto give_up = [&](const std::string& cause) {
      pins_.fail(cycle, fmt::format("{} for {} cycles (its timeout_cycles)", cause, timeout));
    };
    if (access_ != nullptr && cycle >= access_since_ + timeout) {
      give_up(fmt::format("it never answered the {} at offset {:#x}: {} has been low",
                          access_->write ? "write" : "read", access_->offset,
                          registers_->awaited(*access_).name));
    }
    if (cycle < last_progress_ + timeout) return;
    const Pin* awaited = awaited_by_masters();
    if (awaited != nullptr && *awaited && !awaited->high())
      give_up(fmt::format("it never ended its transfer: {} has been low", awaited->name));
    if (awaited == nullptr && busy_.high())
      give_up(fmt::format("it never finished: {} has been high with no transfer", busy_.name));
  }

  Site& site_;
  Pins pins_;
  std::unique_ptr<RegisterPort> registers_;
  std::vector<std::unique_ptr<MemoryPort>> masters_;
  Pin busy_;
  Pin request_;
  tlm_utils::simple_target_socket_optional<VerilogDevice> socket_{"socket"};
  std::optional<InterruptLine> interrupt_;
  RegisterAccess* access_ = nullptr;
  Cycles access_since_ = 0;
  Cycles last_progress_ = 0;
  Cycles clocked_until_ = kRunOnCycles;
  sc_core::sc_event next_cycle_;
  sc_core::sc_event answered_;
};

}  // namespace

void make_verilog_device(Site& site, const RtlConfig& config) {
  site.make<VerilogDevice>(site.name().c_str(), site, config);
}

}  // namespace rvdla::sim
