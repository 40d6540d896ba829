#include "models/core/interpreter.hpp"

#include <cstring>

#include "models/core/step.hpp"

namespace rvdla::core {
namespace {

// Keeps the 32-bit counts from overflowing.
constexpr Cycles kLongestRun = Cycles{1} << 30;

enum class Next : std::uint8_t {
  Continue,
  Step,    // The instruction has not started, and is left to step().
  Jumped,  // The caller asked to be told.
};

// The inner loop, for code and data in main RAM. It takes each instruction's time from the table of
// transitions. Its hot state is in members of a local object whose address never escapes, so that
// the compiler keeps it in host registers.
class Loop {
 public:
  Loop(Context& context, Stop stop)
      : context_(context),
        next_(context.code.slot(context.hart.pc)),
        pc_(context.hart.pc),
        state_(context.transitions.id_of(context.pipeline.state())),
        budget_(std::min(context.hart.deadline - context.now(), kLongestRun)),
        end_(context.now() + budget_),
        data_bytes_(context.direct_data ? context.ram.bytes : 0),
        after_jump_(stop == Stop::AtJump ? Next::Jumped : Next::Continue) {}

  std::uint8_t handler() const { return next_->handler; }
  void decode() { context_.code.decoded(pc_); }

  template <Op op, unsigned length>
  [[gnu::always_inline]] Next step() {
    constexpr Kind kind = info(op).kind;
    const Instruction& in = *next_;
    const Timing& timing = context_.config.timing;
    auto& x = context_.hart.x;
    const std::uint32_t a = x[in.rs1];
    const std::uint32_t b = reads_rs2(info(op).format) ? x[in.rs2] : in.imm;

    if constexpr (kind == Kind::Alu || kind == Kind::Dot) {
      if (op == Op::Fence && timing.fence_refetches != 0) return Next::Step;
      if (!charge(in, 0)) return Next::Step;
      x[in.rd] = evaluate(op, a, b, x[in.rd]);
    } else if constexpr (kind == Kind::Multiply || kind == Kind::Divide) {
      const bool varies = kind == Kind::Divide || timing.multiply_bits_per_cycle != 0;
      if (!charge(in, varies ? operand_width(op, b) : 0)) return Next::Step;
      x[in.rd] = evaluate(op, a, b);
    } else if constexpr (kind == Kind::Load || kind == Kind::Store) {
      if (!access_ram<op>(in, a + in.imm, b)) return Next::Step;
    } else if constexpr (kind == Kind::Branch) {
      if (evaluate(op, a, b) != 0) return jump<length>(in, in.imm);
      if (!charge(in, 0)) return Next::Step;
    } else if constexpr (kind == Kind::Jump) {
      return jump<length>(in, evaluate(op, a, b));
    } else {
      return Next::Step;
    }
    pc_ += length;
    next_ += length / 2;
    return Next::Continue;
  }

  [[gnu::always_inline]] void finish(Next next) {
    Hart& hart = context_.hart;
    hart.counters.cycles = end_ - budget_;
    hart.counters.instructions += counts_[0];
    hart.counters.load_stalls += counts_[1];
    hart.counters.multiply_stalls += counts_[2];
    hart.counters.branch_stalls += counts_[3];
    hart.pc = pc_;
    hart.at_target = next == Next::Jumped;
    if (counts_[0] != 0) context_.pipeline.restore(context_.transitions.state(state_), pc_);
    if (next != Next::Jumped && budget_ > 0) core::step(context_);
  }

 private:
  // Fails for an instruction that would last beyond the deadline, where an interrupt can come.
  [[gnu::always_inline]] bool charge(const Instruction& in, unsigned outcome) {
    const Transition& transition = context_.transitions.find(state_, in, pc_, outcome);
    if (transition.cycles > budget_) return false;
    budget_ -= transition.cycles;
    counts_ += transition.counts;
    state_ = transition.next;
    return true;
  }

  template <Op op>
  [[gnu::always_inline]] bool access_ram(const Instruction& in, Address address,
                                         std::uint32_t stored) {
    constexpr unsigned bytes = access_bytes(op);
    constexpr bool stores = info(op).kind == Kind::Store;
    const DirectMemory& ram = context_.ram;
    const std::uint32_t offset = address - ram.base;
    if (offset >= data_bytes_ || offset % bytes != 0) return false;
    if (stores && context_.code.flags()[offset / 4] != 0) return false;
    if (!charge(in, 0)) return false;
    if constexpr (stores) {
      std::memcpy(ram.data + offset, &stored, bytes);
    } else {
      std::uint32_t data = 0;
      std::memcpy(&data, ram.data + offset, bytes);
      context_.hart.x[in.rd] = evaluate(op, data, 0);
    }
    return true;
  }

  template <unsigned length>
  [[gnu::always_inline]] Next jump(const Instruction& in, Address target) {
    if ((target & 2) != 0 && context_.target_mask() != 0) return Next::Step;
    if (!context_.code.covers(target)) return Next::Step;
    if (!charge(in, 1)) return Next::Step;
    context_.hart.x[in.rd] = pc_ + length;
    pc_ = target;
    next_ = context_.code.slot(target);
    return after_jump_;
  }

  Context& context_;
  const Instruction* next_;
  Address pc_;
  StateTable::Id state_;
  std::uint32_t budget_;  // Cycles left until end_.
  const Cycles end_;
  Counts counts_{};
  const std::uint32_t data_bytes_;
  const Next after_jump_;
};

// Whether every wait is that of main RAM, no interrupt can come before the deadline, and the PMP
// forbids nothing.
bool can_loop(const Context& context) {
  const Hart& hart = context.hart;
  const bool has_time = context.now() + 1 < hart.deadline;
  return has_time && context.code.covers(hart.pc) && !hart.may_interrupt() &&
         !context.pipeline.has_stale_request() && context.permissions == nullptr;
}

// Threaded code: each handler ends in a jump of its own to the next, which the host predicts far
// better than the one jump of a switch.
void run(Context& context, Stop stop) {
  static const std::array<const void*, 2 * kOps.size()> kHandlers{
      &&undecoded,
      &&undecoded,
      &&leave,
      &&leave,
#define X(name, ...) &&name##4, &&name##2,
#include "models/core/instructions.def"
#undef X
  };
  Loop loop(context, stop);
  Next next = Next::Continue;
  goto* kHandlers[loop.handler()];

#define HANDLER(name, length)                                  \
  name##length : next = loop.step<Op::name, length>();         \
  if (next == Next::Continue) goto* kHandlers[loop.handler()]; \
  goto leave;
#define X(name, ...) HANDLER(name, 4) HANDLER(name, 2)
#include "models/core/instructions.def"
#undef X
#undef HANDLER

undecoded:
  loop.decode();
  goto* kHandlers[loop.handler()];
leave:
  loop.finish(next);
}

}  // namespace

void interpret(Context& context, Stop stop) {
  if (stop != Stop::AfterOne && can_loop(context)) return run(context, stop);
  step(context);
}

}  // namespace rvdla::core
