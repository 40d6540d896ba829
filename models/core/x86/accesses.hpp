#pragma once

#include "models/core/context.hpp"
#include "models/core/x86/arithmetic.hpp"

namespace rvdla::core::x64 {

// Host code for loads and stores. Guest addresses are checked against their memory here, so no
// guest can reach other host memory.
class Accesses {
 public:
  Accesses(const Context& context, x86::Assembler& as, const RegisterMap& map,
           Arithmetic& arithmetic)
      : context_(context), as_(as), map_(map), arithmetic_(arithmetic) {}

  // Leaves the offset within main RAM or external memory in eax. Jumps to `elsewhere` if the access
  // is misaligned or not in that memory.
  void locate(const Instruction& in, bool external, const asmjit::Label& elsewhere);
  // Jumps to `slow` if the PMP forbids the access. A translation is for one set of permissions.
  void check_permitted(const Instruction& in, bool external, const asmjit::Label& slow);
  // These jump to `slow` if the offset is in a master's part of main RAM, and if a store goes to
  // code or to a watched word.
  void check_uncontested(const asmjit::Label& slow);
  void check_flags(bool external, const asmjit::Label& slow);
  void transfer(const Instruction& in, bool external);
  // Notes an access to main RAM in the cycle that is kBudget + `offset` before the deadline.
  void note_cycle(std::int32_t offset);

 private:
  const Context& context_;
  x86::Assembler& as_;
  const RegisterMap& map_;
  Arithmetic& arithmetic_;
};

}  // namespace rvdla::core::x64
