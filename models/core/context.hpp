#pragma once

#include "models/core/bus.hpp"
#include "models/core/bus_fetcher.hpp"
#include "models/core/code_cache.hpp"
#include "models/core/config.hpp"
#include "models/core/hart.hpp"

namespace rvdla::core {

// What the parts of the core share.
struct Context {
  Context(const Config& settings, Bus& system, const DirectMemory& memory, Address entry)
      : config(settings), bus(system), ram(memory), code(config, ram, entry), fetcher(config, bus) {
    hart.pc = entry;
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // The bits that must be clear in the address of an instruction, beyond bit 0.
  Address target_mask() const { return config.isa.has(Extension::C) ? 0 : 2; }

  TargetCost target_cost(Address target) {
    if (ram.holds(target, 2)) return code.target_cost(target);
    const bool split = (target & 2) != 0 && length_of(fetcher.peek(target)) == 4;
    return {split ? config.timing.split_target : 0, 0};
  }

  // Continues at the target of a jump whose own cost is already counted.
  void jump_to(Address target) {
    const TargetCost cost = target_cost(target);
    hart.counters.cycles += cost.stall + cost.wait;
    hart.counters.branch_stalls += cost.stall;
    hart.pc = target;
    hart.at_target = true;
  }

  // Counts an instruction and steps over it. `stalls` is the counter for its kind.
  void retire(const Instruction& instruction, Cycles& stalls) {
    hart.counters.cycles += instruction.cycles;
    hart.counters.instructions += 1;
    stalls += instruction.stall;
    hart.pc += instruction.length();
    hart.at_target = false;
  }

  const Config config;
  Bus& bus;
  const DirectMemory ram;
  // False while another master shares RAM, so that loads and stores must be arbitrated.
  bool direct_data = true;
  // The promise that came with the last load from the bus; see BusReply.
  Cycles stable_until = 0;
  Hart hart;
  CodeCache code;
  BusFetcher fetcher;
};

}  // namespace rvdla::core
