#include "tlm/plugins/pins.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include "support/error.hpp"
#include "tlm/plugins/site.hpp"

namespace rvdla::sim {
namespace {

std::string plain_name(std::string name) {
  boost::to_lower(name);
  // The last of these is an active-low input, which keeps its n.
  if (boost::ends_with(name, "_i") || boost::ends_with(name, "_o") || boost::ends_with(name, "_ni"))
    name.pop_back();
  for (const std::string_view mark : {"i_", "o_", "io_"}) {
    if (boost::starts_with(name, mark)) name.erase(0, mark.size());
  }
  boost::erase_all(name, "_");
  return name;
}

bool ends_with_any(const std::string& name, std::initializer_list<const char*> endings) {
  return std::any_of(endings.begin(), endings.end(),
                     [&name](const char* ending) { return boost::ends_with(name, ending); });
}

}  // namespace

std::uint64_t Pin::get() const {
  std::uint64_t value = 0;
  if (data != nullptr) std::memcpy(&value, data, std::min(bytes(), 8U));
  return value;
}

void Pin::set(std::uint64_t value) const {
  if (bits < 64) value &= (std::uint64_t{1} << bits) - 1;
  if (data != nullptr) std::memcpy(data, &value, std::min(bytes(), 8U));
}

Pins::Pins(const PluginConfig& plugin, const RtlConfig& config)
    : Pins(plugin, config, build_user_block(plugin, config)) {}

Pins::Pins(const PluginConfig& plugin, const RtlConfig& config, const UserBlock& built)
    : plugin_(plugin.name),
      top_(plugin.verilog.value().top),
      config_(config),
      block_(built.library, top_, config, plugin.name),
      stall_random_(config.stall_seed) {
  bool has_clock = false;
  for (const UserBlock::Port& port : built.ports) {
    const Pin pin{port.name, block_.bytes(port.member.c_str()), port.bits};
    const std::string name = plain_name(port.name);
    pins_[{port.is_input ? Direction::In : Direction::Out, name}] = pin;
    if (!port.is_input || port.bits != 1) continue;
    if (ends_with_any(name, {"clk", "clock"})) {
      block_.add_clock(pin.data);
      has_clock = true;
    } else if (ends_with_any(name, {"rstn", "resetn", "nrst", "nreset"})) {
      resets_.emplace_back(pin, false);
    } else if (ends_with_any(name, {"rst", "reset"}) && !boost::ends_with(name, "burst") &&
               !boost::ends_with(name, "first")) {
      resets_.emplace_back(pin, true);
    } else {
      continue;
    }
    connected_.insert(pin.name);
  }
  if (!has_clock) refuse("has no clock: an input whose name ends in clk or clock");
  if (resets_.empty()) refuse("has no reset: an input such as rst_ni, aresetn or reset");
}

std::set<std::string> Pins::prefixes(Direction direction, std::string_view ending) const {
  std::set<std::string> found;
  for (const auto& [key, pin] : pins_) {
    const std::string& name = key.second;
    if (key.first == direction && boost::ends_with(name, ending))
      found.insert(name.substr(0, name.size() - ending.size()));
  }
  return found;
}

bool Pins::has(Direction direction, const std::string& name) const {
  return pins_.count({direction, plain_name(name)}) != 0;
}

Pin Pins::find(Direction direction, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const auto found = pins_.find({direction, plain_name(name)});
    if (found == pins_.end()) continue;
    connected_.insert(found->second.name);
    return found->second;
  }
  return {};
}

Pin Pins::need(Direction direction, const std::string& prefix, const std::string& signal,
               std::string_view group, unsigned bits) {
  Pin pin = find(direction, {prefix + signal});
  if (!pin) {
    refuse(fmt::format("has no {} {} in its {}", direction == Direction::In ? "input" : "output",
                       signal, group));
  }
  if (bits != 0 && pin.bits != bits)
    refuse(fmt::format("has {} bits in {}, but its {} needs {}", pin.bits, pin.name, group, bits));
  return pin;
}

void Pins::refuse(std::string_view cause) const {
  throw InputError("plug-in {}: the module {} {}", plugin_, top_, cause);
}

void Pins::fail(Cycles cycle, std::string_view message) const {
  fail_plugin(plugin_, cycle, message);
}

void Pins::reset() {
  std::vector<std::string> unconnected;
  for (const auto& [key, pin] : pins_) {
    if (key.first == Direction::In && connected_.count(pin.name) == 0)
      unconnected.push_back(pin.name);
  }
  if (!unconnected.empty()) {
    config_.say(fmt::format("warning: plug-in {}: these inputs of {} are held at 0: {}", plugin_,
                            top_, fmt::join(unconnected, ", ")));
  }

  const auto drive = [this](bool active) {
    for (const auto& [pin, level] : resets_) pin.set(active == level);
    block_.settle();
  };
  // Until now its flip-flops have random values. An asynchronous reset needs an edge of its own.
  constexpr int kEdges = 8;
  block_.heeds_assertions = false;
  drive(false);
  for (int edge = 0; edge < kEdges; ++edge) {
    drive(true);
    block_.clock_unseen();
  }
  block_.heeds_assertions = true;
  drive(false);
}

bool Pins::stalls() {
  return config_.stall_percent != 0 && stall_random_() % 100 < config_.stall_percent;
}

Handshake::Handshake(Pin valid, Pin ready, const std::vector<Pin>& payload)
    : valid(std::move(valid)), ready(std::move(ready)) {
  for (const Pin& pin : payload) {
    if (pin) payload_.emplace_back(pin, std::vector<std::uint8_t>(pin.bytes()));
  }
}

bool Handshake::sample(const Pins& pins, Cycles cycle) {
  if (waiting_ && !valid.high())
    pins.fail(cycle, fmt::format("{} fell before {} had come", valid.name, ready.name));
  for (auto& [pin, last] : payload_) {
    if (waiting_ && !std::equal(last.begin(), last.end(), pin.data)) {
      pins.fail(cycle,
                fmt::format("{} changed while {} waited for {}", pin.name, valid.name, ready.name));
    }
    std::copy_n(pin.data, last.size(), last.begin());
  }
  waiting_ = valid.high() && !ready.high();
  return valid.high() && ready.high();
}

}  // namespace rvdla::sim
