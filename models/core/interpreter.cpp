#include "models/core/interpreter.hpp"

#include <cstring>

#include "models/core/csr.hpp"
#include "models/core/data_access.hpp"
#include "models/core/privileged.hpp"

namespace rvdla::core {
namespace {

enum class Next : std::uint8_t {
  Continue,
  SlowPath,          // The instruction has not started.
  Jump,              // It is done, but for the cost of its target.
  MisalignedTarget,  // It traps instead.
};

// The inner loop. Its hot state is in members of a local object whose address never escapes, so
// that the compiler keeps it in host registers.
class Loop {
 public:
  Loop(Context& context, const Instruction* first, Stop stop)
      : context_(context),
        next_(first),
        pc_(context.hart.pc),
        budget_(stop == Stop::AfterOne ? 1 : budget_of(context.hart)),
        end_(context.hart.counters.cycles + budget_),
        data_bytes_(context.direct_data ? context.ram.bytes : 0),
        jump_window_(stop == Stop::AtDeadline ? context.code.window_bytes() : 0) {}

  std::uint8_t handler() const { return next_->handler; }
  bool in_time() const { return budget_ > 0; }
  void decode() { context_.code.decoded(pc_); }

  template <Op op, unsigned length>
  [[gnu::always_inline]] Next step() {
    constexpr Kind kind = info(op).kind;
    const Instruction& in = *next_;
    const Timing& timing = context_.config.timing;
    Counters& counters = context_.hart.counters;
    auto& x = context_.hart.x;
    const std::uint32_t a = x[in.rs1];
    const std::uint32_t b = reads_rs2(info(op).format) ? x[in.rs2] : in.imm;

    if constexpr (kind == Kind::Alu) {
      x[in.rd] = evaluate(op, a, b);
    } else if constexpr (kind == Kind::Multiply || kind == Kind::Dot) {
      x[in.rd] = evaluate(op, a, b, x[in.rd]);
      counters.multiply_stalls += in.stall;
      if (kind == Kind::Multiply && timing.multiply_bits_per_cycle != 0) {
        stall(counters.multiply_stalls, timing.multiply_steps(bit_width(b)));
      }
    } else if constexpr (kind == Kind::Divide) {
      x[in.rd] = evaluate(op, a, b);
      stall(counters.multiply_stalls, (b == 0 ? timing.divide_by_zero : timing.divide) - 1);
    } else if constexpr (kind == Kind::Load || kind == Kind::Store) {
      if (!access_ram<op>(in, a + in.imm, b)) return Next::SlowPath;
    } else if constexpr (kind == Kind::Branch) {
      if (evaluate(op, a, b) != 0) return jump<length>(in, in.imm, timing.branch_taken - 1);
      stall(counters.branch_stalls, timing.branch_not_taken - 1);
    } else if constexpr (kind == Kind::Jump) {
      return jump<length>(in, evaluate(op, a, b), 0);
    } else {
      return Next::SlowPath;
    }
    budget_ -= in.cycles;
    ++retired_;
    pc_ += length;
    next_ += length / 2;
    return Next::Continue;
  }

  [[gnu::always_inline]] void finish(Next next) {
    Hart& hart = context_.hart;
    hart.counters.cycles = end_ - budget_;
    hart.counters.instructions += retired_;
    hart.pc = pc_;
    hart.at_target = false;
    if (next == Next::Jump) context_.jump_to(target_);
    if (next == Next::MisalignedTarget) take_trap(context_, Cause::FetchMisaligned, target_);
    if (next == Next::SlowPath) execute_slowly(context_, *next_);
  }

 private:
  static std::int64_t budget_of(const Hart& hart) {
    constexpr Cycles kLongest = Cycles{1} << 62;
    const Cycles now = hart.counters.cycles;
    return static_cast<std::int64_t>(std::clamp(hart.deadline, now + 1, now + kLongest) - now);
  }

  // Takes a copy, because a store can erase the instruction's own entry in the code cache.
  static void execute_slowly(Context& context, Instruction instruction) {
    switch (instruction.kind()) {
      case Kind::Csr: return execute_csr(context, instruction);
      case Kind::System: return execute_system(context, instruction);
      default: return execute_access(context, instruction);
    }
  }

  template <Op op>
  [[gnu::always_inline]] bool access_ram(const Instruction& in, Address address,
                                         std::uint32_t stored) {
    constexpr unsigned bytes = access_bytes(op);
    const DirectMemory& ram = context_.ram;
    const std::uint32_t offset = address - ram.base;
    if (offset >= data_bytes_ || offset % bytes != 0) return false;
    if constexpr (info(op).kind == Kind::Store) {
      if (context_.code.flags()[offset / 4] != 0) return false;
      std::memcpy(ram.data + offset, &stored, bytes);
    } else {
      std::uint32_t data = 0;
      std::memcpy(&data, ram.data + offset, bytes);
      context_.hart.x[in.rd] = evaluate(op, data, 0);
    }
    context_.hart.counters.load_stalls += in.stall;
    budget_ -= ram.wait_states;
    return true;
  }

  template <unsigned length>
  [[gnu::always_inline]] Next jump(const Instruction& in, Address target, std::uint32_t taken) {
    target_ = target;
    if ((target & 2) != 0 && context_.target_mask() != 0) return Next::MisalignedTarget;
    Cycles& stalls = context_.hart.counters.branch_stalls;
    context_.hart.x[in.rd] = pc_ + length;
    budget_ -= in.cycles + taken;
    stalls += in.stall + taken;
    ++retired_;
    if (target - context_.code.window_base() >= jump_window_) return Next::Jump;

    if ((target & 2) != 0) {
      const TargetCost cost = context_.code.target_cost(target);
      stall(stalls, cost.stall);
      budget_ -= cost.wait;
    }
    pc_ = target;
    next_ = context_.code.slot(target);
    return Next::Continue;
  }

  [[gnu::always_inline]] void stall(Cycles& counter, std::uint32_t cycles) {
    counter += cycles;
    budget_ -= cycles;
  }

  Context& context_;
  const Instruction* next_;
  Address pc_;
  Address target_ = 0;
  std::int64_t budget_;  // Cycles left until end_.
  const Cycles end_;
  std::uint64_t retired_ = 0;
  const std::uint32_t data_bytes_;
  const std::uint32_t jump_window_;  // A jump beyond this much of the code cache ends the loop.
};

// Threaded code: each handler ends in a jump of its own to the next, which the host predicts far
// better than the one jump of a switch.
void run(Context& context, const Instruction* first, Stop stop) {
  static const std::array<const void*, 2 * kOps.size()> kHandlers{
      &&undecoded,
      &&undecoded,
      &&leave,
      &&leave,
#define X(name, ...) &&name##4, &&name##2,
#include "models/core/instructions.def"
#undef X
  };
  Loop loop(context, first, stop);
  Next next = Next::Continue;
  goto* kHandlers[loop.handler()];

#define HANDLER(name, length)                                                    \
  name##length : next = loop.step<Op::name, length>();                           \
  if (next == Next::Continue && loop.in_time()) goto* kHandlers[loop.handler()]; \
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
  const Address pc = context.hart.pc;
  Instruction uncached{};
  const Instruction* first = &uncached;
  if (context.code.covers(pc)) {
    first = context.code.slot(pc);
  } else {
    const bool in_ram = context.ram.holds(pc, 2);
    uncached = in_ram ? context.code.decode_now(pc) : context.fetcher.fetch(context.hart);
    stop = Stop::AfterOne;
  }
  run(context, first, stop);
}

}  // namespace rvdla::core
