#pragma once

#include <map>
#include <vector>

#include "models/core/x86/cost.hpp"

namespace rvdla::core::x64 {

// Emits the code that adds costs to kBudget and kCounts, and the constants that it needs.
class Charger {
 public:
  explicit Charger(x86::Assembler& as) : as_(as) {}

  // With `set_flags`, the sign flag then says whether the budget is overdrawn.
  void charge(const Cost& cost, bool set_flags = false);
  // Charges one cost or the other, without a branch. Uses rax and rcx.
  void charge_either(x86::CondCode condition, const Cost& if_true, const Cost& if_false);
  // Charges the cost whose index is in ecx. Uses rax and rcx.
  void charge_one_of(const std::vector<Cost>& costs);

  // Call once, after all the code.
  void emit_constants();

 private:
  asmjit::Label constants(std::vector<Lanes> vectors);
  asmjit::Label table(const std::vector<Cost>& costs);
  void charge_row_at_rax(bool with_external_bytes);

  x86::Assembler& as_;
  std::map<std::vector<Lanes>, asmjit::Label> constants_;
};

}  // namespace rvdla::core::x64
