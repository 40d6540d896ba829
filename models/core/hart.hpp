#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "models/core/pmp.hpp"
#include "spec/units.hpp"

namespace rvdla::core {

// Where the cycles went. An instruction's first cycle counts under `instructions`.
struct Counters {
  Cycles cycles = 0;
  std::uint64_t instructions = 0;
  Cycles load_stalls = 0;      // Loads, stores and atomics.
  Cycles multiply_stalls = 0;  // Multiplies, divides and dot products.
  Cycles branch_stalls = 0;    // Branches and jumps.
  Cycles system_stalls = 0;    // CSRs, traps, mret, fence.i and waking.
  Cycles sleep = 0;

  // Every other cycle is spent waiting for a memory or a device.
  Cycles bus_stalls() const {
    return cycles - instructions - load_stalls - multiply_stalls - branch_stalls - system_stalls -
           sleep;
  }
};

inline constexpr std::array kCounterFields{&Counters::cycles,        &Counters::instructions,
                                           &Counters::load_stalls,   &Counters::multiply_stalls,
                                           &Counters::branch_stalls, &Counters::system_stalls,
                                           &Counters::sleep};

// Values of mcause.
enum class Cause : std::uint32_t {
  FetchMisaligned = 0,
  FetchAccess = 1,
  IllegalInstruction = 2,
  Breakpoint = 3,
  LoadMisaligned = 4,
  LoadAccess = 5,
  StoreMisaligned = 6,
  StoreAccess = 7,
  UserEnvironmentCall = 8,
  EnvironmentCall = 11,
  SoftwareInterrupt = 0x80000003,
  TimerInterrupt = 0x80000007,
  ExternalInterrupt = 0x8000000b,
};

std::string_view describe(Cause cause);

// The bit of an interrupt in mip and mie.
constexpr std::uint32_t interrupt_bit(Cause cause) {
  return 1U << (static_cast<std::uint32_t>(cause) & 31);
}

struct Trap {
  Cause cause;
  Address pc;
  std::uint32_t value;  // mtval
};

// A trap that no handler can take.
struct Fault {
  Trap trap;
  Address vector;
  // Set if there is memory at the vector, but its first instruction traps too.
  std::optional<Cause> at_vector;
};

struct Csrs {
  static constexpr unsigned kCounters = 9;  // mcycle, time, minstret, mhpmcounter3 to 8.

  bool interrupts_enabled = false;  // mstatus.MIE
  bool were_enabled = false;        // mstatus.MPIE
  std::uint32_t mie = 0;
  std::uint32_t mip = 0;
  std::uint32_t mtvec = 0;
  std::uint32_t mscratch = 0;
  std::uint32_t mepc = 0;
  std::uint32_t mcause = 0;
  std::uint32_t mtval = 0;
  std::uint32_t mcountinhibit = 0;
  // A running counter reads as its event count plus this; an inhibited one as this alone.
  std::array<std::uint64_t, kCounters> counter_base{};

  Privilege previous_privilege = Privilege::Machine;  // mstatus.MPP
  bool data_as_previous = false;                      // mstatus.MPRV
  bool traps_user_wfi = false;                        // mstatus.TW
  std::uint32_t mcounteren = 0;
  Pmp pmp;
  bool pmp_written = false;
};

enum class State : std::uint8_t { Running, Sleeping, Halted };

// The core's state, but for that of its pipeline.
struct Hart {
  // The change shows from cycle `at` on. Changes come in the order of their cycles.
  void set_interrupt(Cause interrupt, bool pending, Cycles at = 0) {
    if (at != mip_since) earlier_mip = csr.mip;
    mip_since = at;
    csr.mip &= ~interrupt_bit(interrupt);
    if (pending) csr.mip |= interrupt_bit(interrupt);
  }
  // It remembers one change, which is enough for the cycle before the present one.
  std::uint32_t pending_at(Cycles cycle) const { return cycle < mip_since ? earlier_mip : csr.mip; }
  // mstatus.MIE applies to machine mode alone.
  bool takes_interrupts() const { return csr.interrupts_enabled || privilege == Privilege::User; }
  // Whether an interrupt could come before the next instruction, even with no further change.
  bool may_interrupt() const {
    const std::uint32_t pending = csr.mip | pending_at(counters.cycles - 1);
    return takes_interrupts() && (pending & csr.mie) != 0;
  }

  // Drops the reservation if it lies in a range that someone else wrote.
  void break_reservation(Address address, Bytes bytes) {
    if (reservation && address < Bytes{*reservation} + 4 && *reservation < address + bytes) {
      reservation.reset();
    }
  }

  std::array<std::uint32_t, 33> x{};  // The last is kSink.
  Address pc = 0;
  Counters counters;
  Csrs csr;
  State state = State::Running;
  Cycles deadline = 0;    // No instruction starts at or after this cycle.
  bool at_target = true;  // The pc was reached by a jump, taken branch or trap.
  std::optional<Address> reservation;
  std::optional<Trap> last_trap;
  std::optional<Fault> fault;
  Cycles mip_since = 0;
  std::uint32_t earlier_mip = 0;
  bool interrupt_is_next = false;  // See Processor::prepare_step().
  Privilege privilege = Privilege::Machine;
  // The first instruction that asked for user mode or the PMP, and did not get it.
  std::optional<Address> unprotected_at;
};

}  // namespace rvdla::core
