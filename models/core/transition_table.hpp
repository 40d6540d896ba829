#pragma once

#include <cstdint>
#include <cstring>

#include "models/core/bus.hpp"
#include "models/core/fixed_timing.hpp"
#include "models/memory/zero_pages.hpp"

namespace rvdla::core {

// Instructions, then load, multiply and branch stalls. One addition updates them all.
using Counts = std::uint32_t __attribute__((vector_size(16)));

// What an instruction costs in one state of the pipeline, and the state that it leaves.
struct Transition {
  std::uint64_t key;
  StateTable::Id next;
  std::uint32_t cycles;
  Counts counts;
};

// FixedTiming's results for code and data in main RAM, kept for the interpreter.
class TransitionTable {
 public:
  TransitionTable(const Timing& timing, const DirectMemory& ram);

  // An id lasts until the next call of this.
  StateTable::Id id_of(const PipelineState& state);
  const PipelineState& state(StateTable::Id id) const { return states_[id].pipeline; }

  // `outcome` is 1 for a jump or a taken branch, the operand's width if the time depends on that,
  // and else 0. If the table is full, the result takes more cycles than any deadline leaves.
  [[gnu::always_inline]] const Transition& find(StateTable::Id state, const Instruction& in,
                                                Address pc, unsigned outcome) {
    std::uint32_t shape = 0;  // The handler and the three registers.
    std::memcpy(&shape, &in, sizeof shape);
    const std::uint64_t rest = std::uint64_t{shape & shape_mask_} << 8 | outcome << 2 | (pc & 2);
    const std::uint64_t key = std::uint64_t{state} << 40 | rest;
    // The state is added last, since each look-up has to wait for it.
    const std::uint32_t slot = ((rest * kScatter >> 48) + state) % kSlots;
    if (__builtin_expect(static_cast<long>(slots_[slot].key == key), 1) != 0) return slots_[slot];
    return search(key, slot, in, pc, outcome);
  }

 private:
  static constexpr std::uint64_t kScatter = 0x9e3779b97f4a7c15;
  static constexpr std::uint32_t kSlots = 1 << 15;

  const Transition& search(std::uint64_t key, std::uint32_t slot, const Instruction& in, Address pc,
                           unsigned outcome);
  bool full() const { return used_ >= kSlots / 2; }

  const Timing& timing_;
  DirectMemory ram_;
  std::uint32_t shape_mask_;  // Registers matter only to a pipeline with hazards.
  StateTable states_;
  memory::ZeroPages<Transition> slots_{kSlots};
  std::uint32_t used_ = 0;
};

}  // namespace rvdla::core
