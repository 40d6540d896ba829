#pragma once

// All of the core's timing. It knows nothing of values: it is told what each instruction is, where
// it jumps and how long memory takes, and it counts the cycles while the prefetch queue runs beside
// them. An instruction is taken from the queue in the last cycle of the one before it, or as soon
// after as its words are there. Then it waits for its operands, and for the stage after the
// decoder.
//
//   two stages:    It stays in the decoder until it is done.
//   three stages:  A load or store leaves when its last request is granted, and the next
//   instruction
//                  waits for the answer.
//   four stages:   Every instruction leaves for an execute stage, where it multiplies, divides or
//                  makes its request while the next one waits. That stage waits for the last
//                  answer.
//
// A jump that waits for the next stage redirects the fetch meanwhile.

#include <cstdint>

#include "models/core/config.hpp"
#include "models/core/fetch_queue.hpp"
#include "models/core/hart.hpp"
#include "models/core/instruction.hpp"

namespace rvdla::core {

// The counter that a cycle goes to. Unpaid cycles take no time: they run the queue for a profile
// whose cost is less than a fetch needs.
enum class Stall : std::uint8_t { Bus, Load, Multiply, Branch, System, Sleep, Unpaid };

// Times count down, and are from the cycle that is about to pass. Equal states have equal bytes.
struct PipelineState {
  FetchState fetch;
  std::uint32_t answer_in = 0;    // Until the last data access is answered.
  std::uint32_t executing = 0;    // Until the execute stage is empty.
  std::uint32_t loaded_in = 0;    // Until any instruction can read load_rd.
  std::uint32_t computed_in = 0;  // Until a jalr can read result_rd.
  // Until the bits that are left in an empty decoder have their operands. It stalls for them too.
  std::uint32_t stale_in = 0;
  std::uint16_t own_cycles = 0;  // Of `executing`, those that are not a wait for the bus.
  std::uint16_t taken = 0;  // The length of the instruction in the decoder, if it has yet to run.
  Stall own_stall = Stall::Bus;
  std::uint8_t load_rd = 0;
  std::uint8_t result_rd = 0;
  bool could_take = false;  // In the last cycle.
  bool was_empty = false;   // In the last cycle, nothing was in the decoder or behind it.
  bool at_target = false;   // Nothing has been taken, or found to straddle, since a redirect.
  bool split = false;       // The target has just been found to straddle two words.
  bool roused = false;      // An interrupt has ended a sleep, and has yet to be entered.

  bool operator==(const PipelineState& other) const;
  bool operator!=(const PipelineState& other) const { return !(*this == other); }
};

// Whether the time of a multiplication or division depends on its second operand.
bool has_variable_cycles(Op op, const Timing& timing);
// All that such a time depends on: the operand's significant bits, from 0 to 32.
constexpr unsigned operand_width(Op op, std::uint32_t operand) {
  const bool negative_divisor = (op == Op::Div || op == Op::Rem) && s32(operand) < 0;
  return bit_width(negative_divisor ? ~operand << 1 | 1 : operand);
}
inline constexpr unsigned kOperandWidths = 33;

class Pipeline {
 public:
  Pipeline(const Timing& timing, FetchPort& port, Counters& counters)
      : timing_(timing), counters_(counters), queue_(timing, port) {}

  PipelineState state() const;
  // `pc` is the instruction that runs next.
  void restore(const PipelineState& state, Address pc);
  // Starts to fetch in no time: before the first cycle, or when a debugger moves the pc.
  void boot(Address entry) { redirect(entry, 0, Stall::Unpaid); }
  // Whether a request for the place before the last jump has yet to be granted.
  bool has_stale_request() const { return queue_.state().waiting == FetchRequest::Stale; }
  void assume_full_queue() { queue_.assume_full(); }
  // Where no interrupt can come, it does not matter whether the pipeline has drained.
  void assume_no_interrupt() { state_.was_empty = false; }
  Address next_fetch() const { return queue_.next_word(); }

  // Before an instruction runs. enter() is the whole of it; a caller that has to look for
  // interrupts in each cycle uses its parts.
  void enter(const Instruction& in);
  bool has_instruction() const { return state_.taken != 0; }
  bool has_word() const { return has_instruction() || queue_.state().words != 0; }
  bool take(const Instruction& in);
  // Passes from one to `limit` cycles with an empty decoder, and stops if a word may have come.
  void starve(Cycles limit);
  // Whether the instruction that was taken cannot start in this cycle.
  bool held(const Instruction& in) const;
  void hold(const Instruction& in);
  // Waits until the next stage can have the instruction. What follows does this itself.
  void await_issue(const Instruction& in);

  // Each of these runs the instruction that has entered, and counts it.
  void compute(const Instruction& in, unsigned width);
  void compute_for(const Instruction& in, std::uint32_t cycles);
  void branch_not_taken(const Instruction& in);
  // A jump, a taken branch or a fence that fetches again.
  void jump(const Instruction& in, Address target);
  void mret(const Instruction& in, Address target);
  // A CSR instruction, up to the cycle in which its write shows; flush() is the rest.
  void access_csr(const Instruction& in);
  void flush(unsigned cycles);
  void wfi(const Instruction& in);

  // Loads, stores and atomics. Each access is made at access_cycle(), and then its wait is told:
  // to next_access() if another follows, and else to finish_access() or fail_access().
  void start_access(const Instruction& in, bool crosses_word);
  Cycles access_cycle() const;
  void next_access(std::uint32_t wait);
  void finish_access(const Instruction& in, std::uint32_t wait);
  // The cycle of an access that will be answered with an error. Until then, the caller passes
  // cycles with stall() or, for the instruction behind it, redirect_early().
  void fail_access(std::uint32_t wait);
  bool awaits_answer() const { return state_.answer_in != 0; }
  void stall() { tick(Stall::Bus); }
  // Whether this instruction, if it jumps, redirects the fetch in its first cycle.
  bool redirects_at_once(const Instruction& in) const;
  void redirect_early(Address target);

  void trap(Address vector, bool undecodable);
  // With two or three stages, an interrupt lets the pipeline drain, and then is entered.
  bool drained() const { return state_.was_empty; }
  void drain();
  // With four stages, it takes the place of this instruction.
  void replace(const Instruction& in) { leave_bits_of(in); }
  void interrupt(Address vector);

  // The queue's requests are answered before the core sleeps, a cycle at a time.
  bool fetching() const { return queue_.state().in_flight != FetchRequest::None; }
  void doze() { tick(Stall::Sleep, true); }
  void sleep(Cycles cycles) { pass(cycles, Stall::Sleep, true); }
  // `to_interrupt` says that an interrupt is to be taken, and not the next instruction.
  void wake(bool to_interrupt);
  // With four stages, such an interrupt does not wait for an instruction to replace.
  bool roused() const { return state_.roused; }
  void cancel_rousing() { state_.roused = false; }

 private:
  bool has_execute_stage() const { return timing_.stages == 4; }
  bool can_issue() const;
  std::uint32_t operand_wait(const Instruction& in) const;
  std::uint32_t issue_wait(const Instruction& in) const;
  void forget_hazards();
  void leave_bits_of(const Instruction& in);

  void issue(const Instruction& in, std::uint32_t cycles, Stall stall);
  void leave_decoder(Stall stall);
  void retire(Stall stall);
  void await_flush();
  void redirect(Address target, unsigned cycles, Stall stall);

  void tick(Stall stall, bool paused = false);
  void pass(Cycles cycles, Stall stall, bool paused = false);
  void count_down(Cycles cycles, Stall stall);

  const Timing& timing_;
  Counters& counters_;
  FetchQueue queue_;
  PipelineState state_;              // But for the queue's part.
  std::uint32_t access_cycles_ = 0;  // What is left of the cost of the access that is under way.
  bool second_access_ = false;
};

}  // namespace rvdla::core
