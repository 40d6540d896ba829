#include "tlm/plugins/lockstep.hpp"

#include <fmt/core.h>

#include "models/core/disassembler.hpp"
#include "models/core/privileged.hpp"
#include "models/core/step.hpp"
#include "tlm/plugins/site.hpp"

namespace rvdla::sim {
namespace {

// Once the model has been moved, its prefetch queue is not the core's until these have emptied
// both.
constexpr unsigned kJumpsToSettle = 2;

core::Cause interrupt_among(std::uint32_t pending) {
  for (const core::Cause cause : {core::Cause::ExternalInterrupt, core::Cause::SoftwareInterrupt}) {
    if ((pending & core::interrupt_bit(cause)) != 0) return cause;
  }
  return core::Cause::TimerInterrupt;
}

std::uint32_t low_bytes(std::uint32_t value, unsigned bytes) {
  return value & ~0U >> (32 - 8 * bytes);
}

}  // namespace

LockstepChecker::LockstepChecker(std::string plugin, bool checks_cycles, const core::Config& config,
                                 core::Bus& system, const core::DirectMemory& ram, Address entry)
    : plugin_(std::move(plugin)),
      checks_cycles_(checks_cycles),
      system_(system),
      model_(config, *this, ram, entry) {
  model_.direct_data = false;
  model_.direct_external = false;
  model_.hart.deadline = kNever;
  model_.pipeline.boot(entry);
}

void LockstepChecker::written(Address address, Bytes bytes) { model_.written(address, bytes); }

void LockstepChecker::check(const Retirement& retired) {
  cycle_ = retired.cycle;
  if (retired.pc != model_.hart.pc) follow_to(retired);
  pc_ = retired.pc;
  instruction_ = model_.instruction_at(pc_);
  ++checked_;
  adopt_unwritten(instruction_.rs1, retired.rs1_value);
  adopt_unwritten(instruction_.rs2, retired.rs2_value);

  has_trapped_ = !step(retired);
  if (has_trapped_ && !retired.trapped) {
    differ(fmt::format("completes on the core, but the model has a trap: {}",
                       core::describe(model_.hart.last_trap.value().cause)));
  }
  if (retired.trapped && !has_trapped_) differ("traps on the core, but not on the model");
  if (has_trapped_) {
    accesses_.clear();
  } else {
    compare_result(retired);
  }
  if (checks_cycles_) compare_cycles(retired);
}

void LockstepChecker::follow_to(const Retirement& retired) {
  core::Hart& hart = model_.hart;
  if (!has_trapped_ && !retired.starts_handler)
    differ(fmt::format("leads to {:#010x} on the core, and to {:#010x} on the model", retired.pc,
                       hart.pc));
  if (!has_trapped_) core::take_trap(model_, interrupt_among(retired.interrupts & hart.csr.mie), 0);
  // A core may have its own first value of mtvec, and may always use vectors for interrupts.
  constexpr Address kVectorBytes = 4 * 32;
  const Address base = hart.csr.mtvec & ~3U;
  const bool is_expected =
      retired.pc == base || (!has_trapped_ && retired.pc - base < kVectorBytes);
  if (base != 0 && !is_expected) {
    differ(
        fmt::format("is followed by a trap to {:#010x} on the core, but mtvec was set to {:#010x}",
                    retired.pc, hart.csr.mtvec));
  }
  go_on_at(retired.pc);
}

void LockstepChecker::go_on_at(Address pc) {
  model_.hart.fault.reset();
  model_.hart.state = core::State::Running;
  model_.pipeline.restore({}, pc);
  model_.pipeline.boot(pc);
  model_.arrive_at(pc);
  checkpoint_.reset();
  jumps_until_in_step_ = kJumpsToSettle;
}

void LockstepChecker::adopt_unwritten(unsigned reg, std::uint32_t value) {
  if ((written_registers_ >> reg & 1) == 0) model_.hart.x[reg] = value;
}

// Returns whether the instruction has completed.
bool LockstepChecker::step(const Retirement& retired) {
  core::Hart& hart = model_.hart;
  const std::uint64_t before = hart.counters.instructions;
  std::optional<core::Hart> saved;
  if (instruction_.kind() == core::Kind::Csr && !retired.trapped) saved = hart;
  core::step(model_);
  const bool completed = hart.counters.instructions != before;
  if (saved && !completed) {
    // The core has a CSR that the model lacks.
    hart = *saved;
    model_.update_permissions();
    go_on_at(pc_ + instruction_.length());
    return true;
  }
  if (completed && instruction_.op() == core::Op::Wfi) go_on_at(hart.pc);
  return completed;
}

void LockstepChecker::compare_result(const Retirement& retired) {
  const unsigned rd = instruction_.rd % core::kSink;
  if (retired.rd != rd) {
    differ(fmt::format("writes {} on the core, and {} on the model",
                       core::kRegisterNames[retired.rd % core::kSink], core::kRegisterNames[rd]));
  }
  if (rd == 0) return;
  written_registers_ |= 1U << rd;
  std::uint32_t& value = model_.hart.x[rd];
  if (instruction_.kind() == core::Kind::Csr) value = retired.rd_value;
  if (value != retired.rd_value)
    differ(fmt::format("gives {:#x} on the core, and {:#x} on the model", retired.rd_value, value));
}

// Where within a longer instruction RVFI shows it depends on the core. So cycles are compared from
// one instruction of arithmetic or logic to the next.
void LockstepChecker::compare_cycles(const Retirement& retired) {
  if (checkpoint_ && checkpoint_->number + 1 == checked_) {
    first_instruction_ = instruction_;
    first_pc_ = pc_;
  }
  if (jumps_until_in_step_ != 0) {
    if (model_.hart.at_target) --jumps_until_in_step_;
    return;
  }
  // The waits of other fetches are not known here.
  if (!model_.ram.holds(pc_, 2)) return checkpoint_.reset();
  if (instruction_.kind() != core::Kind::Alu || instruction_.op() == core::Op::Fence) return;
  const std::optional<Checkpoint> last = checkpoint_;
  checkpoint_ = {retired.cycle, model_.now(), checked_};
  if (!last) return;
  const Cycles on_core = retired.cycle - last->core;
  const Cycles on_model = model_.now() - last->model;
  if (on_core == on_model) return;
  const std::uint64_t later = checked_ - last->number - 1;
  instruction_ = first_instruction_;
  pc_ = first_pc_;
  checked_ -= later;
  differ(fmt::format("and the {} after it take {} cycles on the core, and {} on the model", later,
                     on_core, on_model));
}

void LockstepChecker::differ(std::string_view how) const {
  fail_plugin(plugin_, cycle_,
              fmt::format("lock-step: instruction {}, `{}` at {:#010x}, {}", checked_,
                          core::disassemble(instruction_), pc_, how));
}

DataAccess LockstepChecker::take_access(bool write, Address address) {
  const char* verb = write ? "writes" : "reads";
  if (accesses_.empty())
    differ(fmt::format("{} {:#010x} on the model, and nothing on the core", verb, address));
  const DataAccess access = accesses_.front();
  accesses_.pop_front();
  if (access.write != write || access.word != (address & ~3U)) {
    differ(fmt::format("{} {:#010x} on the model, but the core {} the word at {:#010x}", verb,
                       address, access.write ? "writes" : "reads", access.word));
  }
  return access;
}

core::BusReply LockstepChecker::read(Address address, unsigned bytes, Cycles /*at*/) {
  const DataAccess access = take_access(false, address);
  return {access.ok, low_bytes(access.data >> 8 * (address % 4), bytes), access.wait};
}

core::BusReply LockstepChecker::write(Address address, unsigned bytes, std::uint32_t data,
                                      Cycles /*at*/) {
  const DataAccess access = take_access(true, address);
  const unsigned strobes = ((1U << bytes) - 1) << address % 4;
  const std::uint32_t stored = low_bytes(access.data >> 8 * (address % 4), bytes);
  if (access.strobes != strobes || stored != low_bytes(data, bytes)) {
    differ(fmt::format(
        "stores {:#x} with byte enables {:04b} on the core, and {:#x} with {:04b} on the model",
        stored, access.strobes, low_bytes(data, bytes), strobes));
  }
  written(address, bytes);
  return {access.ok, 0, access.wait};
}

core::BusReply LockstepChecker::fetch(Address address, std::uint8_t* data, unsigned bytes,
                                      Cycles /*at*/) {
  for (unsigned offset = 0; offset < bytes; offset += 2) {
    const std::optional<std::uint16_t> half = peek(address + offset);
    if (!half) return {};
    data[offset] = *half & 0xff;
    data[offset + 1] = *half >> 8;
  }
  return {true};
}

std::uint32_t LockstepChecker::host_call(std::uint32_t /*operation*/, std::uint32_t /*argument*/,
                                         Cycles /*at*/) {
  differ("is a semihosting call, which only rvdla's own cores serve");
}

}  // namespace rvdla::sim
