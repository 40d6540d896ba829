#include "models/core/privileged.hpp"

namespace rvdla::core {
namespace {

constexpr std::uint32_t kInterruptFlag = 1U << 31;

void enter_trap(Context& context, Cause cause, std::uint32_t value, bool undecodable) {
  Hart& hart = context.hart;
  Csrs& csr = hart.csr;
  const auto code = static_cast<std::uint32_t>(cause);
  const bool interrupt = (code & kInterruptFlag) != 0;
  Address vector = csr.mtvec & ~3U;
  if (interrupt && (csr.mtvec & 1) != 0) vector += 4 * (code & ~kInterruptFlag);

  const bool has_memory = context.ram.holds(vector, 2) || context.bus.peek(vector);
  if (!admit_trap(hart, {cause, hart.pc, value}, vector, has_memory)) return;

  csr.mepc = hart.pc;
  csr.mcause = code;
  csr.mtval = value;
  csr.were_enabled = csr.interrupts_enabled;
  csr.interrupts_enabled = false;
  csr.previous_privilege = hart.privilege;
  hart.privilege = Privilege::Machine;
  context.update_permissions();
  if (interrupt) {
    context.pipeline.interrupt(vector);
  } else {
    context.pipeline.trap(vector, undecodable);
  }
  context.arrive_at(vector);
}

// Firmware for a core that has machine mode alone may leave any value in mstatus.MPP. So MPP is
// heeded, and cleared, only once user mode is usable.
void execute_mret(Context& context, const Instruction& instruction) {
  Hart& hart = context.hart;
  Csrs& csr = hart.csr;
  csr.interrupts_enabled = csr.were_enabled;
  csr.were_enabled = true;
  if (context.user_mode_usable()) {
    hart.privilege = csr.previous_privilege;
    csr.previous_privilege = Privilege::User;
    if (hart.privilege == Privilege::User) csr.data_as_previous = false;
    context.update_permissions();
  } else if (csr.previous_privilege == Privilege::User && !hart.unprotected_at) {
    hart.unprotected_at = hart.pc;
  }
  hart.reservation.reset();
  hart.last_trap.reset();
  context.pipeline.mret(instruction, csr.mepc);
  context.arrive_at(csr.mepc);
}

bool is_denied_to_user(const Hart& hart, Op op) {
  return op == Op::Mret || (op == Op::Wfi && hart.csr.traps_user_wfi);
}

void execute_wfi(Context& context, const Instruction& instruction) {
  context.pipeline.wfi(instruction);
  context.step_over(instruction);
  while (context.interrupts_at(context.now()) == 0) {
    if (!context.pipeline.fetching()) {
      context.hart.state = State::Sleeping;
      return;
    }
    context.pipeline.doze();
  }
  wake(context);
}

void execute_ebreak(Context& context, const Instruction& instruction) {
  constexpr unsigned kA0 = 10;
  constexpr unsigned kA1 = 11;
  Hart& hart = context.hart;
  if (instruction.length() != 4 || !is_host_call(context.bus, hart.pc)) {
    return take_trap(context, Cause::Breakpoint, hart.pc);
  }
  hart.x[kA0] = context.bus.host_call(hart.x[kA0], hart.x[kA1], context.now());
  context.pipeline.compute(instruction, 0);
  context.step_over(instruction);
}

void execute_custom(Context& context, const Instruction& instruction) {
  Hart& hart = context.hart;
  const unsigned opcode = instruction.op() == Op::Custom1 ? 1 : 0;
  const std::optional<CustomResult> result =
      context.bus.custom({opcode, custom_function(instruction.bits), hart.x[instruction.rs1],
                          hart.x[instruction.rs2], context.now()});
  if (!result) return enter_trap(context, Cause::IllegalInstruction, instruction.bits, true);
  hart.x[instruction.rd] = result->value;
  context.pipeline.compute_for(instruction, result->cycles);
  context.step_over(instruction);
}

}  // namespace

std::string_view describe(Cause cause) {
  switch (cause) {
    case Cause::FetchMisaligned: return "misaligned jump target";
    case Cause::FetchAccess: return "instruction access fault";
    case Cause::IllegalInstruction: return "illegal instruction";
    case Cause::Breakpoint: return "breakpoint";
    case Cause::LoadMisaligned: return "misaligned load";
    case Cause::LoadAccess: return "load access fault";
    case Cause::StoreMisaligned: return "misaligned store or atomic";
    case Cause::StoreAccess: return "store access fault";
    case Cause::UserEnvironmentCall: return "environment call from user mode";
    case Cause::EnvironmentCall: return "environment call";
    case Cause::SoftwareInterrupt: return "software interrupt";
    case Cause::TimerInterrupt: return "timer interrupt";
    case Cause::ExternalInterrupt: return "external interrupt";
  }
  return {};
}

bool is_host_call(Bus& bus, Address ebreak) {
  const auto holds = [&bus](Address address, std::uint32_t word) {
    return bus.peek(address) == (word & 0xffff) && bus.peek(address + 2) == word >> 16;
  };
  return holds(ebreak - 4, 0x01f01013) && holds(ebreak + 4, 0x40705013);
}

bool admit_trap(Hart& hart, const Trap& trap, Address vector, bool vector_has_memory) {
  const bool interrupt = (static_cast<std::uint32_t>(trap.cause) & kInterruptFlag) != 0;
  if (!vector_has_memory) {
    hart.fault = {trap, vector, std::nullopt};
  } else if (!interrupt && vector == trap.pc && hart.privilege == Privilege::Machine) {
    // An exception at the vector would repeat for ever, with interrupts off.
    hart.fault = {hart.last_trap.value_or(trap), vector, trap.cause};
  }
  hart.last_trap = trap;
  if (hart.fault) hart.state = State::Halted;
  return !hart.fault;
}

void take_trap(Context& context, Cause cause, std::uint32_t value) {
  enter_trap(context, cause, value, false);
}

void take_interrupt(Context& context) {
  const Cycles lag = context.config.timing.stages == 4 ? 1 : 0;
  const std::uint32_t pending = context.interrupts_at(context.now() - lag);
  for (const Cause cause :
       {Cause::ExternalInterrupt, Cause::SoftwareInterrupt, Cause::TimerInterrupt}) {
    if ((pending & interrupt_bit(cause)) != 0) return take_trap(context, cause, 0);
  }
}

void refetch(Context& context, const Instruction& instruction) {
  const Address next = context.hart.pc + instruction.length();
  context.pipeline.jump(instruction, next);
  context.arrive_at(next);
}

void wake(Context& context) {
  context.hart.state = State::Running;
  context.pipeline.wake(context.hart.takes_interrupts());
  if (!context.interrupt_due(context.now() - 1)) context.pipeline.cancel_rousing();
}

void execute_system(Context& context, const Instruction& instruction) {
  Hart& hart = context.hart;
  if (instruction.op() == Op::FenceI) {
    context.bus.synchronise(context.now());
    context.fetcher.invalidate();
    return refetch(context, instruction);
  }
  context.pipeline.await_issue(instruction);
  const bool is_user = hart.privilege == Privilege::User;
  if (is_user && is_denied_to_user(hart, instruction.op())) {
    return take_trap(context, Cause::IllegalInstruction, instruction.bits);
  }
  switch (instruction.op()) {
    case Op::Mret: return execute_mret(context, instruction);
    case Op::Wfi: return execute_wfi(context, instruction);
    case Op::Ebreak: return execute_ebreak(context, instruction);
    case Op::Ecall:
      return take_trap(context, is_user ? Cause::UserEnvironmentCall : Cause::EnvironmentCall, 0);
    case Op::Custom0:
    case Op::Custom1: return execute_custom(context, instruction);
    case Op::FetchFault: return take_trap(context, Cause::FetchAccess, instruction.imm);
    default: return enter_trap(context, Cause::IllegalInstruction, instruction.bits, true);
  }
}

}  // namespace rvdla::core
