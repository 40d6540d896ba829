#include "tlm/plugins/memory_ports.hpp"

#include <fmt/core.h>

#include "tlm/plugins/register_ports.hpp"

namespace rvdla::sim {
namespace {

constexpr Direction kIn = Direction::In;
constexpr Direction kOut = Direction::Out;
constexpr std::size_t kMaxOutstanding = 4;
constexpr unsigned kDecodeError = 3;
constexpr const char* kAxi = "AXI master port";
constexpr const char* kObi = "OBI master port";

Pin need_data(Pins& pins, Direction direction, const std::string& prefix, const std::string& signal,
              const char* group) {
  Pin pin = pins.need(direction, prefix, signal, group);
  if (pin.bits < 8 || (pin.bits & (pin.bits - 1)) != 0)
    pins.refuse(
        fmt::format("has {} bits in {}, which is no power of two bytes", pin.bits, pin.name));
  return pin;
}

Pin find_strobes(Pins& pins, const std::string& name, const Pin& data) {
  Pin pin = pins.find(kOut, {name});
  if (pin && pin.bits != data.bytes())
    pins.refuse(fmt::format("has {} bits in {}, but needs {}", pin.bits, pin.name, data.bytes()));
  return pin;
}

Address address_on(const Pin& pin, const Pins& pins, Cycles cycle) {
  if (pin.get() > UINT32_MAX)
    pins.fail(cycle, fmt::format("{} is {:#x}, where there is no memory", pin.name, pin.get()));
  return pin.get();
}

class ObiMaster final : public MemoryPort {
 public:
  ObiMaster(Pins& pins, const std::string& prefix, BusPort& port)
      : pins_(pins),
        port_(port),
        address_(pins.need(kOut, prefix, "addr", kObi)),
        read_data_(need_data(pins, kIn, prefix, "rdata", kObi)),
        write_(pins.find(kOut, {prefix + "we"})),
        write_data_(write_ ? pins.need(kOut, prefix, "wdata", kObi, read_data_.bits) : Pin{}),
        strobes_(find_strobes(pins, prefix + "be", read_data_)),
        valid_(pins.need(kIn, prefix, "rvalid", kObi)),
        ready_(pins.find(kOut, {prefix + "rready"})),
        error_(pins.find(kIn, {prefix + "err"})),
        request_(pins.need(kOut, prefix, "req", kObi), pins.need(kIn, prefix, "gnt", kObi),
                 {address_, write_, strobes_}) {}

  void drive(Cycles cycle) override {
    request_.ready.set(transfers_.size() < kMaxOutstanding && !pins_.stalls());
    valid_.set(!transfers_.empty() && transfers_.front()->done <= cycle);
    if (!valid_.high()) return;
    const Transfer& transfer = *transfers_.front();
    error_.set(transfer.failed);
    if (!transfer.write) std::copy(transfer.data.begin(), transfer.data.end(), read_data_.data);
  }

  bool sample(Cycles cycle) override {
    const bool answered = valid_.high() && (!ready_ || ready_.high());
    if (answered) transfers_.pop_front();
    if (!request_.sample(pins_, cycle)) return answered;
    const unsigned bytes = read_data_.bytes();
    const auto transfer = std::make_shared<Transfer>();
    transfer->write = write_.high();
    transfer->address = address_on(address_, pins_, cycle) & ~(bytes - 1);
    transfer->data.resize(bytes);
    if (transfer->write) std::copy_n(write_data_.data, bytes, transfer->data.begin());
    for (unsigned i = 0; i < strobes_.bits; ++i) transfer->enables.push_back(strobes_.bit(i));
    transfers_.push_back(transfer);
    port_.post(transfer);
    return true;
  }

  const Pin* awaited() const override { return transfers_.empty() ? nullptr : &ready_; }

 private:
  Pins& pins_;
  BusPort& port_;
  Pin address_, read_data_, write_, write_data_, strobes_, valid_, ready_, error_;
  Handshake request_;
  std::deque<std::shared_ptr<Transfer>> transfers_;
};

struct Burst {
  // The present beat carries the transfer's bytes from `passed` up to this.
  Bytes beat_end() const { return passed + beat_bytes - (transfer->address + passed) % beat_bytes; }
  bool is_last_beat() const { return beat_end() == transfer->data.size(); }
  // Where in the data pins the beat starts.
  unsigned lane(const Pin& data) const { return (transfer->address + passed) % data.bytes(); }

  std::shared_ptr<Transfer> transfer;
  unsigned beat_bytes;
  std::uint64_t id;
  Bytes passed = 0;
};

// AR or AW. AXI4-Lite has no length, size or kind of burst.
class AddressChannel {
 public:
  AddressChannel(Pins& pins, const std::string& prefix, const std::string& name)
      : pins_(pins),
        address_(pins.need(kOut, prefix, name + "addr", kAxi)),
        length_(pins.find(kOut, {prefix + name + "len"})),
        size_(pins.find(kOut, {prefix + name + "size"})),
        kind_(pins.find(kOut, {prefix + name + "burst"})),
        id_(pins.find(kOut, {prefix + name + "id"})),
        handshake_(pins.need(kOut, prefix, name + "valid", kAxi),
                   pins.need(kIn, prefix, name + "ready", kAxi),
                   {address_, length_, size_, kind_, id_}) {}

  void drive(std::size_t outstanding) {
    handshake_.ready.set(outstanding < kMaxOutstanding && !pins_.stalls());
  }

  std::optional<Burst> sample(const Pin& data, Cycles cycle) {
    if (!handshake_.sample(pins_, cycle)) return std::nullopt;
    constexpr unsigned kIncrementing = 1;
    constexpr Bytes kPageBytes = 4096;
    const Address address = address_on(address_, pins_, cycle);
    const Bytes beats = length_.get() + 1;
    const unsigned beat_bytes = size_ ? 1U << (size_.get() & 7) : data.bytes();
    const Bytes bytes = beats * beat_bytes - address % beat_bytes;
    if (beat_bytes > data.bytes())
      pins_.fail(cycle, fmt::format("{} asks for beats wider than {}", size_.name, data.name));
    if (kind_ && kind_.get() != kIncrementing && beats > 1)
      pins_.fail(cycle,
                 fmt::format("{} is {}; only INCR bursts are served", kind_.name, kind_.get()));
    if (address % kPageBytes + bytes > kPageBytes) {
      pins_.fail(cycle,
                 fmt::format("{} is {:#x}, and its burst of {} bytes crosses a 4 KiB boundary",
                             address_.name, address, bytes));
    }
    Burst burst{std::make_shared<Transfer>(), beat_bytes, id_.get()};
    burst.transfer->address = address;
    burst.transfer->data.resize(bytes);
    return burst;
  }

 private:
  Pins& pins_;
  Pin address_, length_, size_, kind_, id_;
  Handshake handshake_;
};

// Each beat is passed on as soon as memory has given it.
class AxiReader final : public MemoryPort {
 public:
  AxiReader(Pins& pins, const std::string& prefix, BusPort& port)
      : port_(port),
        addresses_(pins, prefix, "ar"),
        data_(need_data(pins, kIn, prefix, "rdata", kAxi)),
        valid_(pins.need(kIn, prefix, "rvalid", kAxi)),
        ready_(pins.need(kOut, prefix, "rready", kAxi)),
        last_(pins.find(kIn, {prefix + "rlast"})),
        response_(pins.find(kIn, {prefix + "rresp"})),
        id_(pins.find(kIn, {prefix + "rid"})) {}

  void drive(Cycles cycle) override {
    addresses_.drive(bursts_.size());
    valid_.set(0);
    if (bursts_.empty()) return;
    const Burst& burst = bursts_.front();
    const Transfer& transfer = *burst.transfer;
    if (port_.arrival(transfer, burst.beat_end()) > cycle) return;
    valid_.set(1);
    last_.set(burst.is_last_beat());
    id_.set(burst.id);
    response_.set(burst.beat_end() > transfer.moved() ? kDecodeError : 0);
    std::copy_n(&transfer.data[burst.passed], burst.beat_end() - burst.passed,
                data_.data + burst.lane(data_));
  }

  bool sample(Cycles cycle) override {
    const bool has_beat = valid_.high() && ready_.high();
    if (has_beat && bursts_.front().is_last_beat()) {
      bursts_.pop_front();
    } else if (has_beat) {
      bursts_.front().passed = bursts_.front().beat_end();
    }
    const std::optional<Burst> burst = addresses_.sample(data_, cycle);
    if (!burst) return has_beat;
    bursts_.push_back(*burst);
    port_.post(burst->transfer);
    return true;
  }

  const Pin* awaited() const override { return bursts_.empty() ? nullptr : &ready_; }

 private:
  BusPort& port_;
  AddressChannel addresses_;
  Pin data_, valid_, ready_, last_, response_, id_;
  std::deque<Burst> bursts_;
};

// Data are taken once their address has been. A burst goes to memory when all of it is here.
class AxiWriter final : public MemoryPort {
 public:
  AxiWriter(Pins& pins, const std::string& prefix, BusPort& port)
      : pins_(pins),
        port_(port),
        addresses_(pins, prefix, "aw"),
        data_(need_data(pins, kOut, prefix, "wdata", kAxi)),
        strobes_(find_strobes(pins, prefix + "wstrb", data_)),
        last_(pins.find(kOut, {prefix + "wlast"})),
        valid_(pins.need(kIn, prefix, "bvalid", kAxi)),
        ready_(pins.need(kOut, prefix, "bready", kAxi)),
        response_(pins.find(kIn, {prefix + "bresp"})),
        id_(pins.find(kIn, {prefix + "bid"})),
        beats_(pins.need(kOut, prefix, "wvalid", kAxi), pins.need(kIn, prefix, "wready", kAxi),
               {data_, strobes_, last_}) {}

  void drive(Cycles cycle) override {
    addresses_.drive(filling_.size() + posted_.size());
    beats_.ready.set(!filling_.empty() && !pins_.stalls());
    valid_.set(!posted_.empty() && posted_.front().transfer->done <= cycle);
    if (!valid_.high()) return;
    id_.set(posted_.front().id);
    response_.set(posted_.front().transfer->failed ? kDecodeError : 0);
  }

  bool sample(Cycles cycle) override {
    const bool answered = valid_.high() && ready_.high();
    if (answered) posted_.pop_front();
    const bool has_beat = beats_.sample(pins_, cycle);
    if (has_beat) take_beat(cycle);
    const std::optional<Burst> burst = addresses_.sample(data_, cycle);
    if (burst) filling_.push_back(*burst);
    return answered || has_beat || burst;
  }

  const Pin* awaited() const override {
    if (!filling_.empty()) return &beats_.valid;
    return posted_.empty() ? nullptr : &ready_;
  }

 private:
  void take_beat(Cycles cycle) {
    Burst& burst = filling_.front();
    Transfer& transfer = *burst.transfer;
    const bool is_last = burst.is_last_beat();
    if (last_ && last_.high() != is_last) {
      pins_.fail(cycle, last_.name + (is_last ? " is low in the last beat of a burst"
                                              : " is high before the last beat of a burst"));
    }
    for (const Bytes end = burst.beat_end(); burst.passed < end; ++burst.passed) {
      const unsigned lane = burst.lane(data_);
      transfer.data[burst.passed] = data_.data[lane];
      if (strobes_) transfer.enables.push_back(strobes_.bit(lane));
    }
    if (!is_last) return;
    transfer.write = true;
    port_.post(burst.transfer);
    posted_.push_back(burst);
    filling_.pop_front();
  }

  Pins& pins_;
  BusPort& port_;
  AddressChannel addresses_;
  Pin data_, strobes_, last_, valid_, ready_, response_, id_;
  Handshake beats_;
  std::deque<Burst> filling_;
  std::deque<Burst> posted_;
};

}  // namespace

std::vector<std::unique_ptr<MemoryPort>> find_memory_ports(Pins& pins, Site& site) {
  const std::set<std::string> readers = pins.prefixes(kOut, "araddr");
  const std::set<std::string> writers = pins.prefixes(kOut, "awaddr");
  const std::set<std::string> obi = obi_prefixes(pins, kOut);
  std::vector<std::unique_ptr<MemoryPort>> ports;
  ports.reserve(readers.size() + writers.size() + obi.size());
  if (readers.empty() && writers.empty() && obi.empty()) return ports;
  BusPort& port = site.add_port();
  for (const std::string& prefix : readers)
    ports.push_back(std::make_unique<AxiReader>(pins, prefix, port));
  for (const std::string& prefix : writers)
    ports.push_back(std::make_unique<AxiWriter>(pins, prefix, port));
  for (const std::string& prefix : obi)
    ports.push_back(std::make_unique<ObiMaster>(pins, prefix, port));
  return ports;
}

}  // namespace rvdla::sim
