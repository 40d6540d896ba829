#include "tlm/plugins/register_ports.hpp"

#include <fmt/core.h>

namespace rvdla::sim {
namespace {

constexpr Direction kIn = Direction::In;
constexpr Direction kOut = Direction::Out;
constexpr unsigned kWordBits = 32;

bool fits(const RegisterAccess& access, const Pin& address, const Pin& strobes) {
  const bool needs_strobes = access.write && access.strobes != 0xf;
  const bool is_in_reach = address.bits >= kWordBits || access.offset >> address.bits == 0;
  return is_in_reach && (strobes || !needs_strobes);
}

void require_request(const Pins& pins, const Pin& response, bool requested, Cycles cycle) {
  if (response.high() && !requested)
    pins.fail(cycle, fmt::format("{} is high, but no request has been accepted", response.name));
}

class ApbTarget final : public RegisterPort {
 public:
  ApbTarget(Pins& pins, const std::string& prefix)
      : select_(pins.need(kIn, prefix, "psel", kGroup)),
        enable_(pins.need(kIn, prefix, "penable", kGroup)),
        address_(pins.need(kIn, prefix, "paddr", kGroup)),
        write_(pins.need(kIn, prefix, "pwrite", kGroup)),
        write_data_(pins.need(kIn, prefix, "pwdata", kGroup, kWordBits)),
        read_data_(pins.need(kOut, prefix, "prdata", kGroup, kWordBits)),
        strobes_(pins.find(kIn, {prefix + "pstrb"})),
        ready_(pins.find(kOut, {prefix + "pready"})),
        error_(pins.find(kOut, {prefix + "pslverr"})) {
    pins.find(kIn, {prefix + "pprot"});
  }

  void drive(const RegisterAccess* access) override {
    select_.set(access != nullptr);
    enable_.set(set_up_);
    if (access == nullptr) return;
    address_.set(access->offset);
    write_.set(access->write);
    write_data_.set(access->data);
    strobes_.set(access->write ? access->strobes : 0);
  }

  bool sample(RegisterAccess* access, Cycles /*cycle*/) override {
    if (access == nullptr) return false;
    const bool ends = set_up_ && (!ready_ || ready_.high());
    set_up_ = !ends;
    if (!ends) return false;
    access->data = read_data_.get();
    access->failed = error_.high();
    return true;
  }

  const Pin& awaited(const RegisterAccess& /*access*/) const override { return ready_; }
  bool carries(const RegisterAccess& access) const override {
    return fits(access, address_, strobes_);
  }

 private:
  static constexpr const char* kGroup = "APB port";

  Pin select_, enable_, address_, write_, write_data_, read_data_, strobes_, ready_, error_;
  bool set_up_ = false;
};

// AXI4-Lite, or AXI4 with bursts of one word.
class AxiTarget final : public RegisterPort {
 public:
  AxiTarget(Pins& pins, const std::string& prefix)
      : pins_(pins),
        ar_(pins, prefix, "ar", "araddr", 0),
        aw_(pins, prefix, "aw", "awaddr", 0),
        w_(pins, prefix, "w", "wdata", kWordBits),
        strobes_(pins.find(kIn, {prefix + "wstrb"})),
        read_valid_(pins.need(kOut, prefix, "rvalid", kGroup)),
        read_data_(pins.need(kOut, prefix, "rdata", kGroup, kWordBits)),
        read_response_(pins.find(kOut, {prefix + "rresp"})),
        write_valid_(pins.need(kOut, prefix, "bvalid", kGroup)),
        write_response_(pins.find(kOut, {prefix + "bresp"})) {
    pins.need(kIn, prefix, "rready", kGroup).set(1);
    pins.need(kIn, prefix, "bready", kGroup).set(1);
    pins.find(kIn, {prefix + "wlast"}).set(1);
    for (const std::string& channel : {prefix + "ar", prefix + "aw"}) {
      constexpr unsigned kFourBytes = 2;
      constexpr unsigned kIncrementing = 1;
      pins.find(kIn, {channel + "size"}).set(kFourBytes);
      pins.find(kIn, {channel + "burst"}).set(kIncrementing);
      for (const char* zero : {"id", "len", "prot", "cache", "lock", "qos", "region"})
        pins.find(kIn, {channel + zero});
    }
  }

  void drive(const RegisterAccess* access) override {
    const bool writes = access != nullptr && access->write;
    const bool reads = access != nullptr && !access->write;
    ar_.valid.set(reads && !ar_.accepted);
    aw_.valid.set(writes && !aw_.accepted);
    w_.valid.set(writes && !w_.accepted);
    if (access == nullptr) return;
    ar_.payload.set(access->offset);
    aw_.payload.set(access->offset);
    w_.payload.set(access->data);
    strobes_.set(access->strobes);
  }

  bool sample(RegisterAccess* access, Cycles cycle) override {
    require_request(pins_, read_valid_, ar_.accepted, cycle);
    require_request(pins_, write_valid_, aw_.accepted && w_.accepted, cycle);
    const bool ends = access != nullptr && (read_valid_.high() || write_valid_.high());
    for (Channel* channel : {&ar_, &aw_, &w_}) {
      if (channel->valid.high() && channel->ready.high()) channel->accepted = true;
      if (ends) channel->accepted = false;
    }
    if (!ends) return false;
    constexpr unsigned kErrorBit = 2;
    access->data = read_data_.get();
    access->failed = ((access->write ? write_response_ : read_response_).get() & kErrorBit) != 0;
    return true;
  }

  const Pin& awaited(const RegisterAccess& access) const override {
    if (!access.write) return ar_.accepted ? read_valid_ : ar_.ready;
    if (!aw_.accepted) return aw_.ready;
    return w_.accepted ? write_valid_ : w_.ready;
  }
  bool carries(const RegisterAccess& access) const override {
    return fits(access, ar_.payload, strobes_);
  }

 private:
  static constexpr const char* kGroup = "AXI target port";

  struct Channel {
    Channel(Pins& pins, const std::string& prefix, const std::string& name,
            const std::string& signal, unsigned bits)
        : valid(pins.need(kIn, prefix, name + "valid", kGroup)),
          ready(pins.need(kOut, prefix, name + "ready", kGroup)),
          payload(pins.need(kIn, prefix, signal, kGroup, bits)) {}

    Pin valid, ready, payload;
    bool accepted = false;
  };

  const Pins& pins_;
  Channel ar_, aw_, w_;
  Pin strobes_, read_valid_, read_data_, read_response_, write_valid_, write_response_;
};

class ObiTarget final : public RegisterPort {
 public:
  ObiTarget(Pins& pins, const std::string& prefix)
      : pins_(pins),
        request_(pins.need(kIn, prefix, "req", kGroup)),
        grant_(pins.need(kOut, prefix, "gnt", kGroup)),
        address_(pins.need(kIn, prefix, "addr", kGroup)),
        write_(pins.need(kIn, prefix, "we", kGroup)),
        write_data_(pins.need(kIn, prefix, "wdata", kGroup, kWordBits)),
        valid_(pins.need(kOut, prefix, "rvalid", kGroup)),
        read_data_(pins.need(kOut, prefix, "rdata", kGroup, kWordBits)),
        strobes_(pins.find(kIn, {prefix + "be"})),
        error_(pins.find(kOut, {prefix + "err"})) {
    pins.find(kIn, {prefix + "rready"}).set(1);
  }

  void drive(const RegisterAccess* access) override {
    request_.set(access != nullptr && !granted_);
    if (access == nullptr) return;
    address_.set(access->offset);
    write_.set(access->write);
    write_data_.set(access->data);
    strobes_.set(access->strobes);
  }

  bool sample(RegisterAccess* access, Cycles cycle) override {
    require_request(pins_, valid_, granted_, cycle);
    if (request_.high() && grant_.high()) granted_ = true;
    if (access == nullptr || !valid_.high()) return false;
    granted_ = false;
    access->data = read_data_.get();
    access->failed = error_.high();
    return true;
  }

  const Pin& awaited(const RegisterAccess& /*access*/) const override {
    return granted_ ? valid_ : grant_;
  }
  bool carries(const RegisterAccess& access) const override {
    return fits(access, address_, strobes_);
  }

 private:
  static constexpr const char* kGroup = "OBI target port";

  const Pins& pins_;
  Pin request_, grant_, address_, write_, write_data_, valid_, read_data_, strobes_, error_;
  bool granted_ = false;
};

}  // namespace

std::set<std::string> obi_prefixes(const Pins& pins, Direction request) {
  std::set<std::string> prefixes = pins.prefixes(request == kIn ? kOut : kIn, "gnt");
  for (const std::string& prefix : pins.prefixes(request, "req")) {
    if (pins.has(request, prefix + "addr")) prefixes.insert(prefix);
  }
  return prefixes;
}

std::unique_ptr<RegisterPort> find_register_port(Pins& pins) {
  std::vector<std::unique_ptr<RegisterPort>> ports;
  for (const std::string& prefix : pins.prefixes(kIn, "paddr"))
    ports.push_back(std::make_unique<ApbTarget>(pins, prefix));
  for (const std::string& prefix : pins.prefixes(kIn, "awaddr"))
    ports.push_back(std::make_unique<AxiTarget>(pins, prefix));
  for (const std::string& prefix : obi_prefixes(pins, kIn))
    ports.push_back(std::make_unique<ObiTarget>(pins, prefix));
  if (ports.size() > 1) pins.refuse("has several target ports, but may have only one");
  if (ports.empty()) return nullptr;
  return std::move(ports[0]);
}

}  // namespace rvdla::sim
