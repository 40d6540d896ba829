// The user's core behind the interface of the model: a bridge from its two OBI ports to the bus,
// and, if it has RVFI, a follower that keeps the hart up to date.

#include "tlm/plugins/verilog_core.hpp"

#include <fmt/core.h>

#include "models/core/breakpoints.hpp"
#include "models/core/bus_fetcher.hpp"
#include "support/error.hpp"
#include "tlm/plugins/lockstep.hpp"
#include "tlm/plugins/pins.hpp"

namespace rvdla::sim {
namespace {

constexpr Direction kIn = Direction::In;
constexpr Direction kOut = Direction::Out;
// A prefetcher may run past the end of memory, but not by this many words.
constexpr unsigned kMaxFailedFetches = 16;
// The clock stops when the core has been asleep for this long.
constexpr Cycles kDozeCycles = 16;

// It takes a new request in the cycle that it answers the last.
class ObiPort {
 public:
  ObiPort(Pins& pins, const std::string& prefix, const std::vector<Pin>& more)
      : address(pins.need(kOut, "", prefix + "_addr", prefix + " port", 32)),
        error(pins.find(kIn, {prefix + "_err"})),
        request(pins.need(kOut, "", prefix + "_req", prefix + " port"),
                pins.need(kIn, "", prefix + "_gnt", prefix + " port"), with_address(more)),
        valid_(pins.need(kIn, "", prefix + "_rvalid", prefix + " port")),
        data_(pins.need(kIn, "", prefix + "_rdata", prefix + " port", 32)) {}

  void drive(Cycles cycle) {
    valid_.set(due_ == cycle);
    if (valid_.high()) {
      data_.set(reply_.data);
      error.set(!reply_.ok);
      due_ = kNever;
    }
    request.ready.set(is_idle());
  }
  void answer(const core::BusReply& reply, Cycles granted) {
    reply_ = reply;
    due_ = granted + 1 + reply.wait;
  }
  bool is_idle() const { return due_ == kNever; }

  Pin address;
  Pin error;
  Handshake request;

 private:
  std::vector<Pin> with_address(std::vector<Pin> pins) const {
    pins.push_back(address);
    return pins;
  }

  Pin valid_;
  Pin data_;
  core::BusReply reply_;
  Cycles due_ = kNever;
};

struct Rvfi {
  explicit Rvfi(Pins& pins) : pins(pins) {}
  Pin port(const char* name) { return pins.need(kOut, "", name, "RVFI port"); }

  Pins& pins;
  Pin valid = port("rvfi_valid");
  Pin trap = port("rvfi_trap");
  Pin starts_handler = port("rvfi_intr");
  Pin pc = port("rvfi_pc_rdata");
  Pin next_pc = port("rvfi_pc_wdata");
  Pin rs1_value = port("rvfi_rs1_rdata");
  Pin rs2_value = port("rvfi_rs2_rdata");
  Pin rd = port("rvfi_rd_addr");
  Pin rd_value = port("rvfi_rd_wdata");
};

struct CorePins {
  CorePins(const PluginConfig& plugin, const RtlConfig& config) : pins(plugin, config) {
    if (pins.has(kOut, "rvfi_valid")) rvfi.emplace(pins);
    if (!rvfi && plugin.lockstep.value_or(Lockstep::Off) != Lockstep::Off)
      pins.refuse("has no output rvfi_valid, which lockstep needs");
    if (!entry && !plugin.boot_address)
      pins.refuse("has no input boot_addr; if it starts at a fixed address, state boot_address");
    if (!interrupts && !external)
      pins.refuse("has no input irq_external, and no input irq with the bits of mip");
    if (interrupts && interrupts.bits < 12)
      pins.refuse("needs the bits of mip in " + interrupts.name);
  }

  Pins pins;
  Pin write = pins.need(kOut, "", "data_we", "data port");
  Pin strobes = pins.need(kOut, "", "data_be", "data port", 4);
  Pin write_data = pins.need(kOut, "", "data_wdata", "data port", 32);
  ObiPort fetches{pins, "instr", {}};
  ObiPort data{pins, "data", {write, strobes}};
  Pin entry = pins.find(kIn, {"boot_addr", "boot_address"});
  Pin interrupts = pins.find(kIn, {"irq", "interrupts"});
  Pin software = pins.find(kIn, {"irq_software"});
  Pin timer = pins.find(kIn, {"irq_timer"});
  Pin external = pins.find(kIn, {"irq_external"});
  Pin time = pins.find(kIn, {"time", "mtime"});
  Pin asleep = pins.find(kOut, {"core_sleep", "sleep"});
  std::optional<Rvfi> rvfi;
};

class VerilogCore final : public core::Processor {
 public:
  VerilogCore(std::shared_ptr<CorePins> pins, const PluginConfig& plugin, const core::Config& model,
              core::Bus& bus, const core::DirectMemory& ram, Address entry, PluginTotals& totals)
      : core_(std::move(pins)),
        plugin_(plugin),
        bus_(bus),
        fetcher_(model.instruction_cache, bus, ram),
        entry_(entry),
        totals_(totals) {
    hart_.pc = entry;
    const Lockstep lockstep = plugin.lockstep.value_or(Lockstep::Results);
    if (core_->rvfi && lockstep != Lockstep::Off)
      checker_.emplace(plugin.name, lockstep == Lockstep::Cycles, model, bus, ram, entry);
    core_->entry.set(plugin.boot_address.value_or(entry));
    core_->pins.reset();
  }

  void run(Cycles deadline) override {
    hart_.deadline = deadline;
    while (hart_.state == core::State::Running && hart_.counters.cycles < hart_.deadline) tick();
  }
  void shorten_deadline(Cycles deadline) override {
    hart_.deadline = std::min(hart_.deadline, deadline);
  }
  void halt() override { hart_.state = core::State::Halted; }
  void set_interrupt(core::Cause interrupt, bool pending) override {
    hart_.set_interrupt(interrupt, pending);
  }
  void set_interrupt_at(core::Cause interrupt, bool pending, Cycles at) override {
    hart_.set_interrupt(interrupt, pending, at);
  }
  // Only the core knows which interrupts are enabled, so any change starts its clock.
  void sleep_until(Cycles cycle) override {
    hart_.counters.sleep += cycle - hart_.counters.cycles;
    hart_.counters.cycles = cycle;
    if (hart_.pending_at(cycle) == lines_) return;
    hart_.state = core::State::Running;
    quiet_since_ = cycle;
  }
  void allow_direct_data(bool /*allowed*/) override {}
  void watch(Address /*address*/) override {}
  void written(Address address, Bytes bytes) override {
    if (checker_) checker_->written(address, bytes);
  }
  void set_breakpoints(const std::vector<Address>& addresses) override {
    if (!addresses.empty() && !core_->rvfi)
      throw InputError("plug-in {}: a breakpoint needs RVFI", plugin_.name);
    breakpoints_.set(addresses);
  }
  bool take_stop() override { return breakpoints_.take_stop(); }
  const core::Hart& hart() const override { return hart_; }

 private:
  void tick() {
    const Cycles now = hart_.counters.cycles;
    drive(now);
    core_->pins.block().settle();
    if (core_->data.request.sample(core_->pins, now)) serve_data(now);
    if (core_->fetches.request.sample(core_->pins, now)) serve_fetch(now);
    if (core_->rvfi && core_->rvfi->valid.high()) follow(*core_->rvfi, now);
    const bool asleep = core_->asleep.high();
    core_->pins.block().clock(now);
    ++hart_.counters.cycles;
    ++(asleep ? hart_.counters.sleep : totals_.busy_cycles);
    watch_for_quiet(asleep, now);
  }

  void drive(Cycles now) {
    core_->fetches.drive(now);
    core_->data.drive(now);
    if (hart_.pending_at(now) != lines_) quiet_since_ = now;
    lines_ = hart_.pending_at(now);
    const auto is_pending = [this](core::Cause cause) {
      return (lines_ & core::interrupt_bit(cause)) != 0;
    };
    core_->interrupts.set(lines_);
    core_->software.set(is_pending(core::Cause::SoftwareInterrupt));
    core_->timer.set(is_pending(core::Cause::TimerInterrupt));
    core_->external.set(is_pending(core::Cause::ExternalInterrupt));
    if (core_->time) core_->time.set(bus_.timer(now));
  }

  void watch_for_quiet(bool asleep, Cycles now) {
    if (!core_->fetches.is_idle() || !core_->data.is_idle()) quiet_since_ = now;
    const Cycles quiet = now - quiet_since_;
    if (asleep && quiet >= kDozeCycles && hart_.state == core::State::Running) {
      hart_.state = core::State::Sleeping;
    } else if (quiet >= plugin_.timeout) {
      core_->pins.fail(now,
                       fmt::format("it has made no request for {} cycles (its timeout_cycles), "
                                   "and has no output core_sleep that is high",
                                   plugin_.timeout));
    }
  }

  void serve_data(Cycles now) {
    DataAccess access{core_->write.high(),
                      static_cast<Address>(core_->data.address.get() & ~3U),
                      static_cast<unsigned>(core_->strobes.get()),
                      static_cast<std::uint32_t>(core_->write_data.get()),
                      false,
                      0};
    const unsigned first = __builtin_ctz(access.strobes | 8);
    const unsigned bytes = __builtin_popcount(access.strobes);
    if (bytes == 0 || access.strobes != ((1U << bytes) - 1) << first) {
      core_->pins.fail(now, fmt::format("{} is {:04b}, but must select consecutive bytes",
                                        core_->strobes.name, access.strobes));
    }
    const Address address = access.word + first;
    core::BusReply reply;
    if (access.write) {
      reply = bus_.write(address, bytes, access.data >> 8 * first, now);
    } else {
      reply = bus_.read(address, bytes, now);
      reply.data <<= 8 * first;
      access.data = reply.data;
    }
    if (!reply.ok) {
      last_error_ = fmt::format("its {} {:#010x} got a bus error",
                                access.write ? "write to" : "read of", address);
      if (!core_->data.error) core_->pins.fail(now, last_error_ + ", and it has no input data_err");
    }
    core_->data.answer(reply, now);
    access.ok = reply.ok;
    access.wait = reply.wait;
    if (checker_) checker_->note(access);
  }

  // At a fixed boot address the core finds `lui t0` and `jr t0`, which lead to the entry point.
  std::optional<std::uint32_t> boot_word(Address word) const {
    if (has_booted_ || !plugin_.boot_address || *plugin_.boot_address == entry_)
      return std::nullopt;
    const std::uint32_t upper = (entry_ + 0x800) & 0xfffff000;
    const Address offset = word - *plugin_.boot_address;
    if (offset == 0) return upper | 0x2b7;
    if (offset == 4) return (entry_ - upper) << 20 | 0x28067;
    return std::nullopt;
  }

  void serve_fetch(Cycles now) {
    const Address word = core_->fetches.address.get() & ~3U;
    if (const std::optional<std::uint32_t> code = boot_word(word)) {
      if (word != plugin_.boot_address) has_booted_ = true;
      return core_->fetches.answer({true, *code}, now);
    }
    const core::BusReply reply = fetcher_.fetch(word, now);
    core_->fetches.answer(reply, now);
    if (reply.ok) {
      failed_fetches_ = 0;
      if (!core_->rvfi) hart_.pc = word;
      return;
    }
    if (failed_fetches_ == 0) first_failed_fetch_ = word;
    ++failed_fetches_;
    if (failed_fetches_ < kMaxFailedFetches) return;
    std::string message = fmt::format(
        "it keeps fetching near {:#010x}, where there is no memory, as after a trap with no "
        "handler; it was last near pc {:#010x}",
        first_failed_fetch_, hart_.pc);
    if (!last_error_.empty()) message += ", and " + last_error_;
    core_->pins.fail(now, message);
  }

  void follow(const Rvfi& rvfi, Cycles now) {
    const auto word = [](const Pin& pin) { return static_cast<std::uint32_t>(pin.get()); };
    const Retirement retired{now,
                             word(rvfi.pc),
                             rvfi.trap.high(),
                             rvfi.starts_handler.high(),
                             word(rvfi.rs1_value),
                             word(rvfi.rs2_value),
                             word(rvfi.rd) % 32,
                             word(rvfi.rd_value),
                             lines_};
    if (retired.pc == entry_) has_entered_ = true;
    if (checker_ && has_entered_) {
      checker_->check(retired);
      totals_.checked_instructions = checker_->checked();
    }
    if (retired.trapped) return;
    totals_.instructions = ++hart_.counters.instructions;
    if (retired.rd != 0) hart_.x[retired.rd] = retired.rd_value;
    hart_.pc = word(rvfi.next_pc);
    breakpoints_.stop(hart_);
  }

  std::shared_ptr<CorePins> core_;
  PluginConfig plugin_;
  core::Bus& bus_;
  core::BusFetcher fetcher_;
  Address entry_;
  PluginTotals& totals_;
  core::Hart hart_;
  core::Breakpoints breakpoints_;
  std::optional<LockstepChecker> checker_;
  std::uint32_t lines_ = 0;  // The interrupts that the core has last been shown.
  Cycles quiet_since_ = 0;
  bool has_booted_ = false;
  bool has_entered_ = false;
  unsigned failed_fetches_ = 0;
  Address first_failed_fetch_ = 0;
  std::string last_error_;
};

}  // namespace

Cpu::MakeCore verilog_core_maker(const PluginConfig& plugin, const RtlConfig& rtl,
                                 const core::Config& model, PluginTotals& totals) {
  const auto pins = std::make_shared<CorePins>(plugin, rtl);
  return
      [pins, plugin, model, &totals](core::Bus& bus, const core::DirectMemory& ram, Address entry) {
        return std::make_unique<VerilogCore>(pins, plugin, model, bus, ram, entry, totals);
      };
}

}  // namespace rvdla::sim
