#pragma once

#include <map>
#include <utility>
#include <vector>

#include "models/core/code_cache.hpp"
#include "models/core/x86/frame.hpp"

namespace rvdla::core::x64 {

// Cycles, and the share of each counter in them. It can be negative, to take back a charge.
struct Cost {
  std::int32_t cycles = 0;
  Lanes lanes{};

  static Cost stall(Lane lane, std::uint32_t cycles) {
    Cost cost = wait(cycles);
    cost.lanes[lane] = cost.cycles;
    return cost;
  }
  static Cost wait(std::uint32_t cycles) { return {s32(cycles), {}}; }

  Cost plus(const Cost& other, std::int32_t sign) const {
    Cost sum{cycles + sign * other.cycles, lanes};
    for (std::size_t i = 0; i < lanes.size(); ++i) sum.lanes[i] += sign * other.lanes[i];
    return sum;
  }
  Cost operator+(const Cost& other) const { return plus(other, 1); }
  Cost operator-(const Cost& other) const { return plus(other, -1); }
};

inline Cost cost_of(const Instruction& in, Lane stalls) {
  Cost cost = Cost::wait(in.cycles);
  cost.lanes[kInstructions] = 1;
  cost.lanes[stalls] += in.stall;
  return cost;
}

inline Cost cost_of(const TargetCost& target) {
  return Cost::stall(kBranchStalls, target.stall) + Cost::wait(target.wait);
}

// Emits the code that adds costs to kBudget and kCounts, and the constants that it needs.
class Charger {
 public:
  explicit Charger(x86::Assembler& as) : as_(as) {}

  // With `set_flags`, the sign flag then says whether the budget is overdrawn.
  void charge(const Cost& cost, bool set_flags = false) {
    if (cost.lanes != Lanes{}) as_.paddd(kCounts, x86::ptr(constants({cost.lanes})));
    if (cost.cycles != 0 || set_flags) as_.sub(kBudget, cost.cycles);
  }

  // Charges one cost or the other, without a branch. Uses rax and rcx.
  void charge_either(x86::CondCode condition, const Cost& if_true, const Cost& if_false) {
    const auto entry = [this](const Cost& cost) {
      return x86::ptr(constants({cost.lanes, {cost.cycles}}));
    };
    as_.lea(x86::rax, entry(if_false));
    as_.lea(x86::rcx, entry(if_true));
    as_.cmov(condition, x86::rax, x86::rcx);
    as_.paddd(kCounts, x86::ptr(x86::rax));
    as_.movsxd(x86::rax, x86::dword_ptr(x86::rax, sizeof(Lanes)));
    as_.sub(kBudget, x86::rax);
  }

  // Call once, after all the code.
  void emit_constants() {
    as_.align(asmjit::AlignMode::kData, sizeof(Lanes));
    for (const auto& [vectors, label] : constants_) {
      as_.bind(label);
      as_.embed(vectors.data(), vectors.size() * sizeof(Lanes));
    }
  }

 private:
  asmjit::Label constants(std::vector<Lanes> vectors) {
    const auto [entry, added] = constants_.try_emplace(std::move(vectors));
    if (added) entry->second = as_.newLabel();
    return entry->second;
  }

  x86::Assembler& as_;
  std::map<std::vector<Lanes>, asmjit::Label> constants_;
};

}  // namespace rvdla::core::x64
