#pragma once

#include <optional>

#include "models/core/breakpoints.hpp"
#include "models/core/bus.hpp"
#include "models/core/bus_fetcher.hpp"
#include "models/core/code_cache.hpp"
#include "models/core/config.hpp"
#include "models/core/hart.hpp"
#include "models/core/pipeline.hpp"
#include "models/core/transition_table.hpp"

namespace rvdla::core {

// What the parts of the core share.
struct Context {
  Context(const Config& settings, Bus& system, const DirectMemory& memory, Address entry);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // The bits that must be clear in the address of an instruction, beyond bit 0.
  Address target_mask() const { return config.isa.has(Extension::C) ? 0 : 2; }
  Cycles now() const { return hart.counters.cycles; }

  // The decoded code of external memory. It is made when it is first needed.
  CodeCache& external_code();
  // The code cache that covers an address, or null.
  CodeCache* code_at(Address pc);
  // A FetchFault if there is no memory there, if its fetch has failed, or if the PMP forbids it.
  Instruction instruction_at(Address pc);
  // Forgets the decoded code that depended on these bytes.
  void written(Address address, Bytes bytes);
  void set_breakpoints(std::vector<Address> addresses);

  // Whether an mret can lead to user mode at present.
  bool user_mode_usable() const {
    return config.user_mode == UserMode::Always || hart.csr.pmp_written;
  }
  // Call it after a change of the privilege, mstatus or the PMP.
  void update_permissions();
  bool may_execute(Address pc, unsigned bytes) const {
    return permissions == nullptr || permissions->execute.holds(pc, bytes);
  }

  // An instruction starts before the deadline, but can last beyond it. This brings the rest of the
  // system up to one of its cycles.
  void catch_up(Cycles cycle) {
    if (cycle >= hart.deadline) bus.synchronise(cycle);
  }
  // The interrupts that are pending in a cycle and enabled in mie. The cycle is no earlier than the
  // one before now().
  std::uint32_t interrupts_at(Cycles cycle);
  bool interrupt_due(Cycles cycle) { return hart.takes_interrupts() && interrupts_at(cycle) != 0; }

  void step_over(const Instruction& instruction) {
    hart.pc += instruction.length();
    hart.at_target = false;
  }
  void arrive_at(Address target) {
    hart.pc = target;
    hart.at_target = true;
  }

  const Config config;
  Bus& bus;
  const DirectMemory ram;
  DirectAccess* const direct_access;  // Null if the bus has none.
  const ExternalMemory external;
  // False while a master is at work, so that the core's accesses must be arbitrated.
  bool direct_data = true;
  // False once errors may be injected into external memory, which is then reached over the bus.
  bool direct_external = true;
  const Permissions* permissions = nullptr;  // Null while nothing is forbidden.
  Breakpoints breakpoints;
  // The promise that came with the last load from the bus; see BusReply.
  Cycles stable_until = 0;
  Hart hart;
  BusFetcher fetcher;
  Pipeline pipeline;
  TransitionTable transitions;
  CodeCache code;  // Of main RAM.

 private:
  Instruction unchecked_instruction_at(Address pc);
  Instruction fetch_and_decode(Address pc);
  void drop_translations();
  void evicted(Address line, const std::uint8_t* bytes);

  Address entry_;
  std::optional<CodeCache> external_code_;
  PermissionTable permission_table_;
};

}  // namespace rvdla::core
