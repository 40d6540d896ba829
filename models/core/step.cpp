#include "models/core/step.hpp"

#include <algorithm>

#include "models/core/csr.hpp"
#include "models/core/data_access.hpp"
#include "models/core/privileged.hpp"

namespace rvdla::core {
namespace {

// How long the core can wait for code before it has to look for an interrupt again.
Cycles undisturbed_cycles(const Context& context) {
  const Hart& hart = context.hart;
  if (!hart.takes_interrupts() || hart.csr.mie == 0) return kNever;
  if (hart.may_interrupt() || hart.deadline <= context.now()) return 1;
  return hart.deadline - context.now();
}

// A fetch may have failed meanwhile, or a master may have written the code.
void starve(Context& context, Instruction& in) {
  context.pipeline.starve(undisturbed_cycles(context));
  in = context.instruction_at(context.hart.pc);
}

// As in Ibex, an interrupt keeps the next instruction out of the decoder. It is entered once the
// pipeline is empty, if it is still pending then.
bool await_unless_drained(Context& context, Instruction& in) {
  Pipeline& pipeline = context.pipeline;
  while (!pipeline.has_instruction()) {
    if (!context.interrupt_due(context.now() - 1)) {
      const bool taken = pipeline.take(in);
      if (!taken) starve(context, in);
    } else if (pipeline.drained() && context.interrupt_due(context.now())) {
      return false;
    } else {
      pipeline.drain();
    }
  }
  return true;
}

// As in CV32E40P, an interrupt is seen a cycle late, and replaces the instruction in the decoder.
bool await_unless_replaced(Context& context, Instruction& in) {
  Pipeline& pipeline = context.pipeline;
  if (pipeline.roused()) return false;
  while (!pipeline.take(in)) starve(context, in);
  while (!context.interrupt_due(context.now() - 1)) {
    if (!pipeline.held(in)) return true;
    pipeline.hold(in);
  }
  return false;
}

bool await_instruction(Context& context, Instruction& in) {
  if (context.config.timing.stages == 4) return await_unless_replaced(context, in);
  return await_unless_drained(context, in);
}

std::uint32_t second_operand(const Hart& hart, const Instruction& in) {
  return reads_rs2(info(in.op()).format) ? hart.x[in.rs2] : in.imm;
}

// Where a jump or a taken branch leads.
std::optional<Address> target_of(const Hart& hart, const Instruction& in) {
  const std::uint32_t result = evaluate(in.op(), hart.x[in.rs1], second_operand(hart, in));
  if (in.kind() == Kind::Jump) return result;
  if (in.kind() == Kind::Branch && result != 0) return in.imm;
  return std::nullopt;
}

void execute_jump(Context& context, const Instruction& in) {
  Hart& hart = context.hart;
  const std::optional<Address> target = target_of(hart, in);
  if (!target) {
    context.pipeline.branch_not_taken(in);
    context.step_over(in);
  } else if ((*target & context.target_mask()) != 0) {
    context.pipeline.await_issue(in);
    take_trap(context, Cause::FetchMisaligned, *target);
  } else {
    hart.x[in.rd] = hart.pc + in.length();
    context.pipeline.jump(in, *target);
    context.arrive_at(*target);
  }
}

void execute_arithmetic(Context& context, const Instruction& in) {
  Hart& hart = context.hart;
  const std::uint32_t b = second_operand(hart, in);
  hart.x[in.rd] = evaluate(in.op(), hart.x[in.rs1], b, hart.x[in.rd]);
  context.pipeline.compute(in, operand_width(in.op(), b));
  context.step_over(in);
}

// Where the instruction behind a failed access sends the fetch while it waits, if anywhere.
std::optional<Address> early_target(Context& context, const Instruction& failed,
                                    const Instruction& next, Address pc) {
  if (reads_register(next, failed.rd) || !context.pipeline.redirects_at_once(next)) return {};
  if (next.op() == Op::FenceI) return pc + next.length();
  const std::optional<Address> target = target_of(context.hart, next);
  if (target && (*target & context.target_mask()) != 0) return {};
  return target;
}

}  // namespace

bool await_instruction(Context& context) {
  Instruction in = context.instruction_at(context.hart.pc);
  return await_instruction(context, in);
}

void step(Context& context) {
  Instruction in = context.instruction_at(context.hart.pc);
  const bool entered = await_instruction(context, in);
  if (!entered) {
    if (context.pipeline.has_instruction()) context.pipeline.replace(in);
    return take_interrupt(context);
  }
  const bool stopped = context.breakpoints.stop(context.hart);
  if (stopped) return;
  context.pipeline.enter(in);

  if (in.op() == Op::Fence && context.config.timing.fence_refetches != 0) {
    return refetch(context, in);
  }
  switch (in.kind()) {
    case Kind::Load:
    case Kind::Store:
    case Kind::Atomic: return execute_access(context, in);
    case Kind::Branch:
    case Kind::Jump: return execute_jump(context, in);
    case Kind::Csr: return execute_csr(context, in);
    case Kind::System: return execute_system(context, in);
    default: return execute_arithmetic(context, in);
  }
}

void await_word(Context& context) {
  const Hart& hart = context.hart;
  while (!context.pipeline.has_word() && context.now() + 1 < hart.deadline) {
    context.pipeline.starve(hart.deadline - context.now() - 1);
  }
}

void await_bus_error(Context& context, const Instruction& failed, bool was_last) {
  Pipeline& pipeline = context.pipeline;
  const Address pc = context.hart.pc + failed.length();
  const bool next_can_enter = was_last && context.config.timing.stages == 3;
  while (pipeline.awaits_answer()) {
    const Instruction next = context.instruction_at(pc);
    const bool may_take =
        next_can_enter && !pipeline.has_instruction() && !context.interrupt_due(context.now() - 1);
    std::optional<Address> target;
    if (may_take) {
      const bool taken = pipeline.take(next);
      if (taken) target = early_target(context, failed, next, pc);
    }
    if (target) {
      if (next.op() == Op::FenceI) context.fetcher.invalidate();
      pipeline.redirect_early(*target);
    } else {
      pipeline.stall();
    }
  }
  // What is taken in the last cycle only makes room in the queue.
  if (next_can_enter && !context.interrupt_due(context.now() - 1)) {
    pipeline.take(context.instruction_at(pc));
  }
}

}  // namespace rvdla::core
