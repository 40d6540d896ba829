#include "tlm/plugins/site.hpp"

#include <charconv>

#include "support/error.hpp"
#include "support/text.hpp"
#include "tlm/plugins/initiator_adapter.hpp"
#include "tlm/rtl/block.hpp"

namespace rvdla::sim {

void fail_plugin(const std::string& name, Cycles cycle, std::string_view message) {
  Block::fail(fmt::format("plug-in {}: cycle {}: {}", name, cycle, message));
}

Site::Site(PluginConfig plugin, const PlatformConfig& platform, CoreComplex& complex, Board* board)
    : config(std::move(plugin)), complex(complex), bus_(platform.bus), board_(board) {}

void Site::require(bool condition, std::string_view cause) const {
  if (!condition) throw InputError("plug-in {}: {}", name(), cause);
}

std::string Site::text(const std::string& setting, const std::string& otherwise) {
  asked_.insert(setting);
  const auto found = config.settings.find(setting);
  return found == config.settings.end() ? otherwise : found->second;
}

std::uint64_t Site::number(const std::string& setting, std::uint64_t otherwise) {
  const std::string given = text(setting, std::to_string(otherwise));
  std::string_view digits = given;
  const bool is_hex = digits.substr(0, 2) == "0x";
  if (is_hex) digits.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, is_hex ? 16 : 10);
  require(error == std::errc() && end == digits.end(),
          fmt::format("the setting {} is \"{}\", but must be a whole number", setting, given));
  return value;
}

void Site::map(tlm::tlm_base_target_socket_b<>& target) {
  require(config.registers.bytes != 0, "it has registers, so it needs kind: device and an address");
  require(!mapped_, "it can map only one target");
  mapped_ = true;
  if (board_ == nullptr) return complex.bus.map_device(target, config.registers);
  board_->map(target, config.registers);
}

BusPort& Site::add_port() {
  require(config.kind == PluginKind::Device, "only a device can be a bus master");
  require(port_ == nullptr, "it can have only one bus master");
  port_ = std::make_unique<BusPort>((name() + "-port").c_str(), *this);
  return *port_;
}

void Site::add_master(tlm::tlm_base_initiator_socket_b<>& initiator) {
  BusPort& port = add_port();
  make<InitiatorAdapter>((name() + "-adapter").c_str(), *this, port).socket.bind(initiator);
}

sc_core::sc_signal<bool>& Site::interrupt() {
  require(config.interrupt != 0, "it has an interrupt, so it needs a number, as in interrupt: 1");
  if (interrupt_ != nullptr) return *interrupt_;
  if (board_ == nullptr) {
    interrupt_ = &complex.plic.source(config.interrupt);
  } else {
    interrupt_ = &board_->interrupt(config.interrupt);
  }
  return *interrupt_;
}

void Site::add_instructions(Instructions instructions) {
  require(config.kind == PluginKind::Instruction,
          "it has instructions, so it needs kind: instruction");
  instructions_ = std::move(instructions);
}

void Site::check_settings() const {
  for (const auto& [setting, value] : config.settings) {
    require(asked_.count(setting) != 0,
            fmt::format("its model has no setting \"{}\"{}", setting,
                        suggest(setting, {asked_.begin(), asked_.end()})));
  }
}

void Site::check_wiring() const {
  require(mapped_ || config.registers.bytes == 0, "it is given an address, but has no registers");
  require(interrupt_ != nullptr || config.interrupt == 0, "it is given an interrupt, but has none");
  require(instructions_ || config.kind != PluginKind::Instruction,
          "its model adds no instructions");
}

void Site::set_busy(bool busy) {
  require(sc_core::sc_is_running(), "set_busy() is for the run, and not for the entry point");
  require(config.kind == PluginKind::Device, "set_busy() is for devices");
  if (busy == says_busy_) return;
  says_busy_ = busy;
  count_reason_to_be_busy(busy);
}

void Site::count_reason_to_be_busy(bool added) {
  const bool was_busy = reasons_to_be_busy_ != 0;
  reasons_to_be_busy_ += added ? 1 : -1;
  const bool busy = reasons_to_be_busy_ != 0;
  if (busy == was_busy) return;
  const Cycles now = clock().now();
  if (busy) {
    busy_since_ = now;
  } else {
    worked(busy_since_, now);
  }
  if (port_) complex.bus.count_clocked_master(busy, now);
}

void Site::worked(Cycles start, Cycles end) {
  totals.busy_cycles += end - start;
  complex.report_work(name(), start, end);
}

void Site::fail(const std::string& message) {
  require(sc_core::sc_is_running(), message);
  fail_plugin(name(), clock().now(), message);
}

std::optional<core::CustomResult> Site::execute(const core::CustomCall& call) {
  const std::optional<core::CustomResult> result = instructions_(call);
  if (!result) return std::nullopt;
  if (result->cycles < 1 || result->cycles > core::CustomResult::kMaxCycles) {
    fail_plugin(name(), call.at,
                fmt::format("its function {} takes {} cycles, but must take from 1 to {}",
                            call.function, result->cycles, core::CustomResult::kMaxCycles));
  }
  ++totals.instructions;
  totals.busy_cycles += result->cycles;
  return result;
}

void Site::restart() const {
  for (const auto& action : restarts_) action();
}

PluginTotals Site::finish(Cycles end) {
  if (reasons_to_be_busy_ != 0) worked(std::min(busy_since_, end), end);
  return totals;
}

}  // namespace rvdla::sim
