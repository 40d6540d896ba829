#include "models/core/transition_table.hpp"

namespace rvdla::core {

TransitionTable::TransitionTable(const Timing& timing, const DirectMemory& ram)
    : timing_(timing),
      ram_(ram),
      shape_mask_(timing.load_use != 0 || timing.stages == 4 ? ~0U : 0xffU) {}

StateTable::Id TransitionTable::id_of(const PipelineState& state) {
  // Devices with many different waits could also add states without end.
  if (full() || states_.size() >= kSlots) {
    states_.clear();
    slots_.clear();
    used_ = 0;
  }
  return states_.id_of({state});
}

const Transition& TransitionTable::search(std::uint64_t key, std::uint32_t slot,
                                          const Instruction& in, Address pc, unsigned outcome) {
  for (; slots_[slot].key != 0; slot = (slot + 1) % kSlots) {
    if (slots_[slot].key == key) return slots_[slot];
  }
  static constexpr Transition kTooLong{0, 0, ~0U, {}};
  if (full()) return kTooLong;

  Course course;
  course.width = outcome;
  course.jumps = outcome != 0 && (in.kind() == Kind::Branch || in.kind() == Kind::Jump);
  course.data_wait = ram_.wait_states;
  const CodeMemory memory{CodeMemory::Kind::Ram, ram_.fetch_wait_states};
  FixedTiming timing(timing_, memory, states_[key >> 40], pc);
  timing.enter(in);
  timing.execute(in, course);

  const Counters& counters = timing.counters();
  const auto narrow = [](std::uint64_t count) { return static_cast<std::uint32_t>(count); };
  const Counts counts{narrow(counters.instructions), narrow(counters.load_stalls),
                      narrow(counters.multiply_stalls), narrow(counters.branch_stalls)};
  ++used_;
  return slots_[slot] = {key, states_.id_of(timing.state()), narrow(counters.cycles), counts};
}

}  // namespace rvdla::core
