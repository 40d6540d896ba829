#include "models/core/privileged.hpp"

namespace rvdla::core {
namespace {

constexpr std::uint32_t kInterruptFlag = 1U << 31;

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
  } else if (!interrupt && vector == trap.pc) {
    // An exception at the vector would repeat for ever, with interrupts off.
    hart.fault = {hart.last_trap.value_or(trap), vector, trap.cause};
  }
  hart.last_trap = trap;
  if (hart.fault) hart.state = State::Halted;
  return !hart.fault;
}

void take_trap(Context& context, Cause cause, std::uint32_t value) {
  Hart& hart = context.hart;
  Csrs& csr = hart.csr;
  const Trap trap{cause, hart.pc, value};
  const auto code = static_cast<std::uint32_t>(cause);
  const bool interrupt = (code & kInterruptFlag) != 0;
  const bool vectored = interrupt && (csr.mtvec & 1) != 0;
  const Address vector = (csr.mtvec & ~3U) + (vectored ? 4 * (code & ~kInterruptFlag) : 0);

  if (!admit_trap(hart, trap, vector, context.ram.holds(vector, 2) || context.bus.peek(vector)))
    return;

  csr.mepc = hart.pc;
  csr.mcause = code;
  csr.mtval = value;
  csr.were_enabled = csr.interrupts_enabled;
  csr.interrupts_enabled = false;
  hart.counters.cycles += context.config.timing.trap;
  hart.counters.system_stalls += context.config.timing.trap;
  context.jump_to(vector);
}

void take_interrupt(Context& context) {
  const Csrs& csr = context.hart.csr;
  for (const Cause cause :
       {Cause::ExternalInterrupt, Cause::SoftwareInterrupt, Cause::TimerInterrupt}) {
    if ((csr.mip & csr.mie & interrupt_bit(cause)) != 0) return take_trap(context, cause, 0);
  }
}

void execute_system(Context& context, const Instruction& instruction) {
  constexpr unsigned kA0 = 10;
  constexpr unsigned kA1 = 11;
  Hart& hart = context.hart;
  Cycles& stalls = hart.counters.system_stalls;
  switch (instruction.op()) {
    case Op::FenceI:
      context.bus.synchronise(hart.counters.cycles);
      context.fetcher.invalidate();
      context.retire(instruction, stalls);
      return context.jump_to(hart.pc);
    case Op::Mret:
      hart.csr.interrupts_enabled = hart.csr.were_enabled;
      hart.csr.were_enabled = true;
      hart.reservation.reset();
      hart.last_trap.reset();
      context.retire(instruction, stalls);
      return context.jump_to(hart.csr.mepc);
    case Op::Wfi:
      if ((hart.csr.mip & hart.csr.mie) == 0) hart.state = State::Sleeping;
      return context.retire(instruction, stalls);
    case Op::Ebreak:
      if (instruction.length() != 4 || !is_host_call(context.bus, hart.pc)) {
        return take_trap(context, Cause::Breakpoint, hart.pc);
      }
      hart.x[kA0] = context.bus.host_call(hart.x[kA0], hart.x[kA1], hart.counters.cycles);
      return context.retire(instruction, stalls);
    case Op::Ecall: return take_trap(context, Cause::EnvironmentCall, 0);
    case Op::FetchFault: return take_trap(context, Cause::FetchAccess, instruction.imm);
    default: return take_trap(context, Cause::IllegalInstruction, instruction.bits);
  }
}

}  // namespace rvdla::core
