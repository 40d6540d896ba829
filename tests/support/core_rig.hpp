#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <vector>

#include "models/core/core.hpp"

namespace rvdla::test {

// A core with RAM, and one device that takes every address below kDeviceEnd.
class CoreRig : private core::Bus {
 public:
  static constexpr Address kBase = 0x80000000;
  static constexpr Address kDeviceEnd = 0x400;

  using MakeCore =
      std::function<std::unique_ptr<core::Processor>(core::Bus&, const core::DirectMemory&)>;

  CoreRig(const MakeCore& make, std::vector<std::uint8_t> image, std::uint32_t wait_states = 0)
      : ram(std::move(image)),
        owned(
            make(*this, {ram.data(), kBase, static_cast<std::uint32_t>(ram.size()), wait_states})),
        core(*owned) {}

  CoreRig(const core::Config& config, std::vector<std::uint8_t> image,
          std::uint32_t wait_states = 0)
      : CoreRig(
            [&config](core::Bus& bus, const core::DirectMemory& memory) {
              return std::make_unique<core::Core>(config, bus, memory, kBase);
            },
            std::move(image), wait_states) {}

  // Runs to `cycle` in steps of `quantum`, and raises the timer interrupt there. A write to the
  // device clears it.
  void interrupt_at(Cycles cycle, Cycles quantum) {
    while (hart().counters.cycles < cycle && hart().state == core::State::Running) {
      core.run(std::min(cycle, hart().counters.cycles + quantum));
    }
    core.set_interrupt(core::Cause::TimerInterrupt, true);
    if (hart().state == core::State::Sleeping)
      core.sleep_until(std::max(cycle, hart().counters.cycles));
  }

  const core::Hart& hart() const { return core.hart(); }

  std::vector<std::uint8_t> ram;
  std::unique_ptr<core::Processor> owned;
  core::Processor& core;
  std::function<core::BusReply(Cycles)> on_read = [](Cycles at) {
    return core::BusReply{true, static_cast<std::uint32_t>(at), 2};
  };

 private:
  std::uint8_t* in_ram(Address address) {
    return address - kBase < ram.size() ? &ram[address - kBase] : nullptr;
  }

  core::BusReply read(Address address, unsigned bytes, Cycles at) override {
    core::BusReply reply = address < kDeviceEnd ? on_read(at) : core::BusReply{};
    if (const std::uint8_t* place = in_ram(address)) {
      reply.ok = true;
      std::memcpy(&reply.data, place, bytes);
    }
    reply.data &= ~0U >> (32 - 8 * bytes);
    return reply;
  }
  core::BusReply write(Address address, unsigned bytes, std::uint32_t data, Cycles) override {
    if (std::uint8_t* place = in_ram(address)) {
      std::memcpy(place, &data, bytes);
      return {true};
    }
    if (address >= kDeviceEnd) return {};
    core.set_interrupt(core::Cause::TimerInterrupt, false);
    return {true, 0, 1};
  }
  core::BusReply fetch(Address, std::uint8_t*, unsigned, Cycles) override { return {}; }
  std::optional<std::uint16_t> peek(Address) override { return std::nullopt; }
  void synchronise(Cycles) override {}
  std::uint64_t timer(Cycles at) override { return at / 10; }
  std::uint32_t host_call(std::uint32_t, std::uint32_t, Cycles) override { return 0; }
};

// Machine code, a word or half a word at a time.
class Program {
 public:
  using Word = std::uint32_t;

  Address here() const { return bytes.size(); }

  void raw(Word bits, unsigned length = 4) {
    for (unsigned i = 0; i < length; ++i) bytes.push_back(bits >> 8 * i);
  }
  // The last operand is rs2, an immediate or a CSR.
  void op(core::Op name, Word rd, Word rs1, Word last) {
    raw(core::info(name).match | rd << 7 | rs1 << 15 | last << 20);
  }
  void lui(Word rd, Word value) { raw(core::info(core::Op::Lui).match | rd << 7 | value); }
  void store(core::Op name, Word base, Word source, Word offset) {
    op(name, offset & 31, base, source | (offset & ~31U));
  }
  void branch(core::Op name, Word rs1, Word rs2, Address target) {
    const Word d = target - here();
    op(name, (d & 30) | (d >> 11 & 1), rs1, rs2 | (d & 0x7e0) | (d >> 12 & 1) << 11);
  }
  void jal(Word rd, Address target) {
    const Word d = target - here();
    raw(core::info(core::Op::Jal).match | rd << 7 | (d & 0xff000) | (d >> 11 & 1) << 20 |
        (d & 0x7fe) << 20 | (d >> 20 & 1) << 31);
  }

  std::vector<std::uint8_t> image(std::size_t size = 4096) const {
    std::vector<std::uint8_t> result = bytes;
    result.resize(size);
    return result;
  }

  std::vector<std::uint8_t> bytes;
};

// Everything that a program can tell, or that is reported.
inline std::vector<std::uint64_t> visible_state(const core::Hart& hart) {
  std::vector<std::uint64_t> state(hart.x.begin(), hart.x.begin() + 32);
  for (const auto counter : core::kCounterFields) state.push_back(hart.counters.*counter);
  state.insert(state.end(), {hart.pc, hart.csr.mepc, hart.csr.mcause, hart.csr.mtval,
                             static_cast<std::uint64_t>(hart.state)});
  return state;
}

}  // namespace rvdla::test
