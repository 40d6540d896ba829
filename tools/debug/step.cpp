#include "tools/debug/step.hpp"

#include <cstring>

#include "models/core/decoder.hpp"

namespace rvdla::tools {

core::Instruction StepDecoder::instruction_at(Address pc) {
  std::uint32_t bits = 0;
  auto code = platform_.read(pc, 4);
  if (!code) code = platform_.read(pc, 2);
  if (code) std::memcpy(&bits, code->data(), code->size());
  Known& known = known_[pc / 2 % kKnown];
  if (known.pc != pc || known.bits != bits) known = {pc, bits, core::decode(bits, pc, config_.isa)};
  return known.instruction;
}

Step StepDecoder::next(const core::Hart& hart) {
  using core::Kind;
  Step step{hart.pc, hart.counters.cycles, hart.counters.instructions, hart.interrupt_is_next};
  if (step.is_interrupt) return step;
  step.instruction = instruction_at(hart.pc);

  const core::Instruction& in = step.instruction;
  const Kind kind = in.kind();
  step.reads = kind == Kind::Load || (kind == Kind::Atomic && in.op() != core::Op::Sc);
  step.writes = kind == Kind::Store || (kind == Kind::Atomic && in.op() != core::Op::Lr);
  if (!step.reads && !step.writes) return step;
  step.address = hart.x[in.rs1] + in.imm;
  step.bytes = core::access_bytes(in.op());
  step.stored = hart.x[in.rs2] & ~0U >> (32 - 8 * step.bytes);
  return step;
}

}  // namespace rvdla::tools
