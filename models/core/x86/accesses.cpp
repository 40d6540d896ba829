#include "models/core/x86/accesses.hpp"

namespace rvdla::core::x64 {

using x86::eax;
using x86::ecx;
using x86::rax;
using x86::rcx;

void Accesses::locate(const Instruction& in, bool external, const asmjit::Label& elsewhere) {
  const DirectMemory& memory = external ? context_.external : context_.ram;
  arithmetic_.add_to_eax(in.rs1, in.imm - memory.base);
  const bool masks_size = !external && (memory.bytes & (memory.bytes - 1)) == 0;
  std::uint32_t mask = access_bytes(in.op()) - 1;
  if (masks_size) mask |= -memory.bytes;
  if (mask != 0) {
    as_.test(eax, s32(mask));
    as_.jnz(elsewhere);
  }
  if (masks_size) return;
  if (external) {
    as_.cmp(eax, RVDLA_FRAME(external_bytes));
  } else {
    as_.cmp(eax, memory.bytes);
  }
  as_.jae(elsewhere);
}

// The access is aligned, so it lies within one grain of the PMP.
void Accesses::check_permitted(const Instruction& in, bool external, const asmjit::Label& slow) {
  const Permissions* permissions = context_.permissions;
  if (permissions == nullptr) return;
  const Reach& reach = in.kind() == Kind::Store ? permissions->write : permissions->read;
  const DirectMemory& memory = external ? context_.external : context_.ram;
  if (reach.holds(memory.base, memory.bytes)) return;

  const asmjit::Label permitted = as_.newLabel();
  for (const memory::Span& span : reach.spans) {
    if (!span.overlaps({memory.base, memory.bytes})) continue;
    as_.lea(ecx, x86::ptr(rax, s32(memory.base - span.first)));
    as_.cmp(ecx, s32(span.bytes));
    as_.jb(permitted);
  }
  as_.jmp(slow);
  as_.bind(permitted);
}

void Accesses::check_uncontested(const asmjit::Label& slow) {
  for (std::size_t at = 0; at < sizeof(Frame::contested); at += sizeof(Range)) {
    const std::size_t range = offsetof(Frame, contested) + at;
    as_.mov(ecx, eax);
    as_.sub(ecx, frame_at(range + offsetof(Range, first), sizeof(Range::first)));
    as_.cmp(ecx, frame_at(range + offsetof(Range, bytes), sizeof(Range::bytes)));
    as_.jb(slow);
  }
}

void Accesses::check_flags(bool external, const asmjit::Label& slow) {
  as_.mov(ecx, eax);
  as_.shr(ecx, 2);
  as_.add(rcx, external ? RVDLA_FRAME(external_flags) : RVDLA_FRAME(flags));
  as_.cmp(x86::byte_ptr(rcx), 0);
  as_.jne(slow);
}

void Accesses::transfer(const Instruction& in, bool external) {
  const std::uint32_t bytes = access_bytes(in.op());
  x86::Mem place = x86::ptr(kRam, rax, 0, 0, bytes);
  if (external) {
    as_.add(rax, RVDLA_FRAME(external));
    place = x86::ptr(rax, 0, bytes);
  }
  if (in.kind() == Kind::Store) {
    const x86::Gpd value = arithmetic_.in_register(map_[in.rs2], ecx);
    if (bytes == 1) as_.mov(place, value.r8());
    if (bytes == 2) as_.mov(place, value.r16());
    if (bytes == 4) as_.mov(place, value);
    return;
  }
  const bool is_signed = in.op() == Op::Lb || in.op() == Op::Lh;
  const auto extend = is_signed ? x86::Inst::kIdMovsx : x86::Inst::kIdMovzx;
  const x86::Gpd data = map_[in.rd].isReg() ? map_[in.rd].as<x86::Gpd>() : eax;
  as_.emit(bytes == 4 ? x86::Inst::kIdMov : extend, data, place);
  arithmetic_.move(map_[in.rd], data);
}

void Accesses::note_cycle(std::int32_t offset) {
  constexpr std::int32_t kTakenAt = std::int32_t{offsetof(Frame, taken)} - kFrameBias;
  as_.mov(x86::byte_ptr(kFrame, kBudget, 0, kTakenAt + offset), 1);
}

}  // namespace rvdla::core::x64
