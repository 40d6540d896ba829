// The control and status registers of a hart that has machine mode, and perhaps user mode.

#include "models/core/csr.hpp"

#include "models/core/privileged.hpp"

namespace rvdla::core {
namespace {

enum Number : std::uint32_t {
  kMstatus = 0x300,
  kMisa = 0x301,
  kMie = 0x304,
  kMtvec = 0x305,
  kMcounteren = 0x306,
  kMenvcfg = 0x30a,
  kMstatush = 0x310,
  kMenvcfgh = 0x31a,
  kMcountinhibit = 0x320,
  kMscratch = 0x340,
  kMepc = 0x341,
  kMcause = 0x342,
  kMtval = 0x343,
  kMip = 0x344,
  kPmpcfg0 = 0x3a0,
  kPmpaddr0 = 0x3b0,
  kPmpLast = 0x3ef,
  kTselect = 0x7a0,
  kTdata3 = 0x7a3,
  kMcycle = 0xb00,
  kCycle = 0xc00,
  kMvendorid = 0xf11,
  kMimpid = 0xf13,
  kMconfigptr = 0xf15,
};

constexpr std::uint32_t kStatusMie = 1U << 3;
constexpr std::uint32_t kStatusMpie = 1U << 7;
constexpr unsigned kStatusMppShift = 11;
constexpr std::uint32_t kStatusMprv = 1U << 17;
constexpr std::uint32_t kStatusTw = 1U << 21;
constexpr std::uint32_t kMimpidWithDotProduct = 0x5d070000;
constexpr std::uint32_t kMisaUser = 1U << ('U' - 'A');
constexpr std::uint32_t kUpperHalf = 0x80;
constexpr unsigned kTime = 1;
constexpr unsigned kFirstEvent = 3;

// Counters are numbered as in mcountinhibit.
std::uint64_t events(const Counters& counters, unsigned index) {
  switch (index) {
    case 0: return counters.cycles;
    case 2: return counters.instructions;
    case 3: return counters.load_stalls;
    case 4: return counters.multiply_stalls;
    case 5: return counters.branch_stalls;
    case 6: return counters.bus_stalls();
    case 7: return counters.system_stalls;
    case 8: return counters.sleep;
    default: return 0;
  }
}

std::uint64_t running_events(const Hart& hart, unsigned index) {
  return (hart.csr.mcountinhibit >> index & 1) != 0 ? 0 : events(hart.counters, index);
}

std::uint64_t counter(const Hart& hart, unsigned index) {
  return index < Csrs::kCounters ? hart.csr.counter_base[index] + running_events(hart, index) : 0;
}

void set_counter(Hart& hart, unsigned index, std::uint64_t value) {
  if (index < Csrs::kCounters) hart.csr.counter_base[index] = value - running_events(hart, index);
}

bool is_read_only(std::uint32_t number) { return field(number, 11, 10) == 3; }

bool in_counter_block(std::uint32_t number, Number block) {
  return (number & ~(kUpperHalf | 31)) == block;
}

void inhibit(Hart& hart, std::uint32_t mask) {
  for (unsigned index = 0; index < Csrs::kCounters; ++index) {
    if (index == kTime) continue;
    const std::uint64_t value = counter(hart, index);
    hart.csr.mcountinhibit ^= (hart.csr.mcountinhibit ^ mask) & 1U << index;
    set_counter(hart, index, value);
  }
}

bool has_user_mode(const Context& context) { return context.config.user_mode != UserMode::Never; }

bool is_pmp(std::uint32_t number) { return number >= kPmpcfg0 && number <= kPmpLast; }

// User mode has only the counters, and of those the ones that mcounteren names.
bool is_accessible(const Hart& hart, std::uint32_t number) {
  if (hart.privilege == Privilege::Machine) return true;
  return in_counter_block(number, kCycle) && (hart.csr.mcounteren >> (number & 31) & 1) != 0;
}

std::uint32_t read_status(const Csrs& csr) {
  std::uint32_t value = static_cast<std::uint32_t>(csr.previous_privilege) << kStatusMppShift;
  if (csr.interrupts_enabled) value |= kStatusMie;
  if (csr.were_enabled) value |= kStatusMpie;
  if (csr.data_as_previous) value |= kStatusMprv;
  if (csr.traps_user_wfi) value |= kStatusTw;
  return value;
}

void write_status(Context& context, std::uint32_t value) {
  Csrs& csr = context.hart.csr;
  csr.interrupts_enabled = (value & kStatusMie) != 0;
  csr.were_enabled = (value & kStatusMpie) != 0;
  if (!has_user_mode(context)) return;
  // A mode that does not exist becomes user mode, as on Ibex.
  const bool to_machine = (value >> kStatusMppShift & 3) == 3;
  csr.previous_privilege = to_machine ? Privilege::Machine : Privilege::User;
  csr.data_as_previous = (value & kStatusMprv) != 0;
  csr.traps_user_wfi = (value & kStatusTw) != 0;
  context.update_permissions();
}

void write_pmp(Context& context, std::uint32_t number, std::uint32_t value) {
  if (!has_user_mode(context)) return;
  Csrs& csr = context.hart.csr;
  if (number >= kPmpaddr0) {
    csr.pmp.set_address(number - kPmpaddr0, value);
  } else {
    csr.pmp.set_config(number - kPmpcfg0, value);
  }
  csr.pmp_written = true;
  context.update_permissions();
}

// `old_counter` is the whole of a counter from before this instruction was counted.
void write(Context& context, std::uint32_t number, std::uint32_t value, std::uint64_t old_counter) {
  Hart& hart = context.hart;
  Csrs& csr = hart.csr;
  constexpr std::uint32_t kInterrupts = interrupt_bit(Cause::SoftwareInterrupt) |
                                        interrupt_bit(Cause::TimerInterrupt) |
                                        interrupt_bit(Cause::ExternalInterrupt);
  switch (number) {
    case kMstatus: write_status(context, value); break;
    case kMcounteren: csr.mcounteren = value & ((1U << Csrs::kCounters) - 1); break;
    case kMie: csr.mie = value & kInterrupts; break;
    case kMtvec: csr.mtvec = value & ~2U; break;
    case kMcountinhibit: inhibit(hart, value); break;
    case kMscratch: csr.mscratch = value; break;
    case kMepc: csr.mepc = value & ~(context.target_mask() | 1); break;
    case kMcause: csr.mcause = value; break;
    case kMtval: csr.mtval = value; break;
    default:
      if (is_pmp(number)) write_pmp(context, number, value);
      if (in_counter_block(number, kMcycle)) {
        const unsigned shift = (number & kUpperHalf) != 0 ? 32 : 0;
        const std::uint64_t kept = old_counter & ~(std::uint64_t{0xffffffff} << shift);
        set_counter(hart, number & 31, kept | std::uint64_t{value} << shift);
      }
  }
}

bool is_status(std::uint32_t number) {
  const bool is_counter = in_counter_block(number, kMcycle) || in_counter_block(number, kCycle);
  const bool controls_counters = (number & ~31U) == kMcountinhibit;
  return is_counter || controls_counters || number == kMstatus || number == kMtvec ||
         number == kMepc || number == kMcause;
}

unsigned flush_cycles(const Timing& timing, std::uint32_t number, bool writes) {
  unsigned cycles = 0;
  if (writes && number != kMscratch && number != kMepc) cycles += timing.csr_write_flush;
  if (is_status(number)) cycles += timing.csr_status_flush;
  return cycles;
}

}  // namespace

std::optional<std::uint32_t> read_csr(Context& context, std::uint32_t number) {
  const Hart& hart = context.hart;
  const Csrs& csr = hart.csr;
  switch (number) {
    case kMstatus: return read_status(csr);
    case kMimpid: return context.config.isa.has(Extension::Xdot) ? kMimpidWithDotProduct : 0;
    case kMisa: return context.config.isa.misa() | (has_user_mode(context) ? kMisaUser : 0);
    case kMie: return csr.mie;
    case kMtvec: return csr.mtvec;
    case kMstatush: return 0;
    case kMcountinhibit: return csr.mcountinhibit;
    case kMscratch: return csr.mscratch;
    case kMepc: return csr.mepc;
    case kMcause: return csr.mcause;
    case kMtval: return csr.mtval;
    case kMip: return hart.pending_at(context.now());
    default: break;
  }
  if (has_user_mode(context)) {
    if (number == kMcounteren) return csr.mcounteren;
    if (number == kMenvcfg || number == kMenvcfgh) return 0;
  }
  if (is_pmp(number)) {
    if (number >= kPmpaddr0) return csr.pmp.address(number - kPmpaddr0);
    return csr.pmp.config(number - kPmpcfg0);
  }
  const unsigned index = number & 31;
  if (in_counter_block(number, kCycle) || (in_counter_block(number, kMcycle) && index != kTime)) {
    const std::uint64_t value =
        index == kTime ? context.bus.timer(hart.counters.cycles) : counter(hart, index);
    return static_cast<std::uint32_t>((number & kUpperHalf) != 0 ? value >> 32 : value);
  }
  // Each mhpmevent is fixed, and names its own counter.
  if (number - index == kMcountinhibit && index >= kFirstEvent) {
    return index < Csrs::kCounters ? index : 0;
  }
  // No triggers and no other identity: the specification lets all of these read as zero.
  if ((number >= kTselect && number <= kTdata3) ||
      (number >= kMvendorid && number <= kMconfigptr)) {
    return 0;
  }
  return std::nullopt;
}

bool write_csr(Context& context, std::uint32_t number, std::uint32_t value) {
  if (!read_csr(context, number) || is_read_only(number)) return false;
  write(context, number, value, counter(context.hart, number & 31));
  return true;
}

void zero_counters(Hart& hart) {
  for (unsigned index = 0; index < Csrs::kCounters; ++index) set_counter(hart, index, 0);
}

void execute_csr(Context& context, const Instruction& instruction) {
  Hart& hart = context.hart;
  const Op op = instruction.op();
  const std::uint32_t number = instruction.imm & 0xfff;
  const std::uint32_t source = field(instruction.bits, 19, 15);
  const std::uint32_t operand = info(op).format == Format::CsrI ? source : hart.x[source];
  const bool writes = op == Op::Csrrw || op == Op::Csrrwi || source != 0;

  context.pipeline.await_issue(instruction);
  if (number == kMip) context.catch_up(context.now());
  const std::optional<std::uint32_t> old = read_csr(context, number);
  if (!old || !is_accessible(hart, number) || (writes && is_read_only(number))) {
    return take_trap(context, Cause::IllegalInstruction, instruction.bits);
  }
  // The write comes after the count, so a counter has the written value in the next cycle.
  const std::uint64_t old_counter = counter(hart, number & 31);
  context.pipeline.access_csr(instruction);
  if (writes) write(context, number, evaluate(op, *old, operand), old_counter);
  context.pipeline.flush(flush_cycles(context.config.timing, number, writes));
  hart.x[instruction.rd] = *old;
  context.step_over(instruction);
}

}  // namespace rvdla::core
