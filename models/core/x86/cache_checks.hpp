#pragma once

#include "models/core/instruction_cache.hpp"
#include "models/core/x86/frame.hpp"

namespace rvdla::core::x64 {

// Host code that does a hit's work in the instruction cache: it makes the line the first of its
// set. To do that twice for some lines, in the same order, is the same as once. So after a miss the
// interpreter can start the instruction again. All of it may use rcx, and keeps rax.
class CacheChecks {
 public:
  // `cache` is null if there is none, and then nothing may be checked.
  CacheChecks(const InstructionCache* cache, x86::Assembler& as) : cache_(cache), as_(as) {}

  // Clears the zero flag unless the line is first already.
  void compare_first(Address line);
  void use(Address line, const asmjit::Label& miss);
  // For some words from the one that eax is in.
  void use_words_at_eax(unsigned words, const asmjit::Label& miss);

  // Call once, after all the checks.
  void emit_subroutine();

 private:
  void use_line_in_ecx(const asmjit::Label& miss);

  const InstructionCache* cache_;
  x86::Assembler& as_;
  asmjit::Label subroutine_;
};

}  // namespace rvdla::core::x64
