#include "models/core/x86/arithmetic.hpp"

#include <stdexcept>

namespace rvdla::core::x64 {

using x86::CondCode;
using x86::eax;
using x86::ecx;
namespace Inst = x86::Inst;

bool Arithmetic::supports(const Instruction& instruction) {
  const Op op = instruction.op();
  if (op == Op::Cpop) return asmjit::CpuInfo::host().features().x86().hasPOPCNT();
  // The table's rows up to here have code below; the interpreter runs any that are added later.
  constexpr Op kLastTranslated = Op::DotB;
  const Kind kind = instruction.kind();
  return op <= kLastTranslated &&
         (kind == Kind::Alu || kind == Kind::Multiply || kind == Kind::Divide || kind == Kind::Dot);
}

void Arithmetic::emit(const Instruction& instruction, const Operand& result) {
  if (instruction.rd == kSink) return;
  result_ = result;
  const OpInfo& op = info(instruction.op());
  const Operand a = map_[instruction.rs1];
  const Operand b =
      reads_rs2(op.format) ? map_[instruction.rs2] : asmjit::Imm(s32(instruction.imm));
  if (op.kind == Kind::Divide) return divide(instruction.op(), a, b);
  if (op.kind == Kind::Dot) return dot(instruction, a, b);
  if (op.extension == Extension::Zbb) return emit_bit_manipulation(instruction, a, b);
  emit_base(instruction, a, b);
}

void Arithmetic::emit_base(const Instruction& in, const Operand& a, const Operand& b) {
  switch (in.op()) {
    case Op::Lui:
    case Op::Auipc: return move(result_, b);
    case Op::Addi:
    case Op::Add:
      if (in.rs1 == 0) return move(result_, b);
      return in.rs2 == 0 && in.imm == 0 ? move(result_, a) : add(a, b);
    case Op::Sh1add: return add(a, b, 1);
    case Op::Sh2add: return add(a, b, 2);
    case Op::Sh3add: return add(a, b, 3);
    case Op::Sub: return binary(Inst::kIdSub, a, b);
    case Op::Xori:
    case Op::Xor: return binary(Inst::kIdXor, a, b, true);
    case Op::Ori:
    case Op::Or: return binary(Inst::kIdOr, a, b, true);
    case Op::Andi:
    case Op::And: return binary(Inst::kIdAnd, a, b, true);
    case Op::Slli:
    case Op::Sll: return shift(Inst::kIdShl, a, b);
    case Op::Srli:
    case Op::Srl: return shift(Inst::kIdShr, a, b);
    case Op::Srai:
    case Op::Sra: return shift(Inst::kIdSar, a, b);
    case Op::Slti:
    case Op::Slt: return set_if(CondCode::kL, a, b);
    case Op::Sltiu:
    case Op::Sltu: return set_if(CondCode::kB, a, b);
    case Op::Mul: return binary(Inst::kIdImul, a, b, true);
    case Op::Mulh:
    case Op::Mulhsu:
    case Op::Mulhu: return multiply_high(in.op(), a, b);
    default: throw std::logic_error("the translator has no code for an instruction it accepted");
  }
}

void Arithmetic::emit_bit_manipulation(const Instruction& in, const Operand& a, const Operand& b) {
  switch (in.op()) {
    case Op::Andn: return with_inverse(Inst::kIdAnd, a, b);
    case Op::Orn: return with_inverse(Inst::kIdOr, a, b);
    case Op::Xnor: return with_inverse(Inst::kIdXor, a, b);
    case Op::Max: return take_b_if(CondCode::kL, a, b);
    case Op::Maxu: return take_b_if(CondCode::kB, a, b);
    case Op::Min: return take_b_if(CondCode::kG, a, b);
    case Op::Minu: return take_b_if(CondCode::kA, a, b);
    case Op::SextB: return extend(Inst::kIdMovsx, a, 1);
    case Op::SextH: return extend(Inst::kIdMovsx, a, 2);
    case Op::ZextH: return extend(Inst::kIdMovzx, a, 2);
    case Op::Rol: return shift(Inst::kIdRol, a, b);
    case Op::Ror:
    case Op::Rori: return shift(Inst::kIdRor, a, b);
    case Op::Clz:
      // 2a + 1 is never zero, and its highest bit is at the width of a.
      as_.lea(x86::rcx, x86::ptr(1, in_register(a, ecx).r64(), 1));
      as_.bsr(x86::rcx, x86::rcx);
      as_.mov(eax, 32);
      as_.sub(eax, ecx);
      break;
    case Op::Ctz:
      move(eax, a);
      as_.bts(x86::rax, 32);
      as_.bsf(x86::rax, x86::rax);
      break;
    case Op::Cpop: as_.emit(Inst::kIdPopcnt, eax, a); break;
    case Op::OrcB:
      as_.emit(Inst::kIdMovd, x86::xmm1, a);
      as_.pxor(x86::xmm2, x86::xmm2);
      as_.pcmpeqb(x86::xmm1, x86::xmm2);
      as_.movd(eax, x86::xmm1);
      as_.not_(eax);
      break;
    case Op::Rev8:
      move(eax, a);
      as_.bswap(eax);
      break;
    default: return emit_base(in, a, b);
  }
  move(result_, eax);
}

void Arithmetic::move(const Operand& to, const Operand& from) {
  if (to == from) return;
  as_.emit(Inst::kIdMov, to, to.isMem() && from.isMem() ? in_register(from, eax) : from);
}

x86::Gpd Arithmetic::in_register(const Operand& value, const x86::Gpd& scratch) {
  if (value.isReg()) return value.as<x86::Gpd>();
  as_.emit(Inst::kIdMov, scratch, value);
  return scratch;
}

void Arithmetic::compare(std::uint8_t rs1, std::uint8_t rs2) {
  const Operand a = map_[rs1];
  if (rs2 == 0) {
    as_.emit(Inst::kIdCmp, a, 0);
  } else {
    as_.emit(Inst::kIdCmp, map_[rs2].isMem() ? in_register(a, ecx) : a, map_[rs2]);
  }
}

void Arithmetic::add_to_eax(std::uint8_t rs1, std::uint32_t offset) {
  as_.lea(eax, x86::ptr(in_register(map_[rs1], eax).r64(), s32(offset)));
}

void Arithmetic::binary(asmjit::InstId id, const Operand& a, const Operand& b, bool commutes) {
  const bool swap = commutes && b == result_;
  const Operand& first = swap ? b : a;
  const Operand& second = swap ? a : b;
  if (first == result_ && result_.isMem() && !second.isMem() && id != Inst::kIdImul) {
    as_.emit(id, result_, second);
    return;
  }
  const x86::Gpd sum = second == result_ && first != result_ ? eax : work();
  move(sum, first);
  as_.emit(id, sum, second);
  move(result_, sum);
}

void Arithmetic::add(const Operand& a, const Operand& b, std::uint32_t shift_of_a) {
  if (shift_of_a == 0 && (a == result_ || b == result_ || a.isMem() || b.isMem())) {
    return binary(Inst::kIdAdd, a, b, true);
  }
  const x86::Gpq index = in_register(a, eax).r64();
  as_.lea(work(), b.isImm() ? x86::ptr(index, b.as<asmjit::Imm>().valueAs<std::int32_t>())
                            : x86::ptr(in_register(b, ecx).r64(), index, shift_of_a));
  move(result_, work());
}

void Arithmetic::shift(asmjit::InstId id, const Operand& a, const Operand& count) {
  if (count.isImm()) return binary(id, a, count);
  move(ecx, count);
  binary(id, a, x86::cl);
}

void Arithmetic::set_if(CondCode condition, const Operand& a, const Operand& b) {
  as_.xor_(eax, eax);
  as_.emit(Inst::kIdCmp, in_register(a, ecx), b);
  as_.set(condition, x86::al);
  move(result_, eax);
}

void Arithmetic::with_inverse(asmjit::InstId id, const Operand& a, const Operand& b) {
  move(ecx, b);
  as_.not_(ecx);
  binary(id, a, ecx);
}

void Arithmetic::take_b_if(CondCode condition, const Operand& a, const Operand& b) {
  move(eax, a);
  as_.emit(Inst::kIdCmp, eax, b);
  as_.emit(Inst::cmovccFromCond(condition), eax, b);
  move(result_, eax);
}

void Arithmetic::extend(asmjit::InstId id, const Operand& a, std::uint32_t bytes) {
  const x86::Gpd source = in_register(a, eax);
  as_.emit(id, work(), bytes == 1 ? Operand(source.r8()) : Operand(source.r16()));
  move(result_, work());
}

void Arithmetic::multiply_high(Op op, const Operand& a, const Operand& b) {
  const auto widen = [this](const x86::Gpq& to, const Operand& from, bool is_signed) {
    if (!is_signed) return move(to.r32(), from);
    as_.emit(Inst::kIdMovsxd, to, from);
  };
  widen(x86::rax, a, op != Op::Mulhu);
  widen(x86::rcx, b, op == Op::Mulh);
  as_.imul(x86::rax, x86::rcx);
  as_.shr(x86::rax, 32);
  move(result_, eax);
}

void Arithmetic::divide(Op op, const Operand& a, const Operand& b) {
  const bool is_signed = op == Op::Div || op == Op::Rem;
  const bool remainder = op == Op::Rem || op == Op::Remu;
  const asmjit::Label special = as_.newLabel();
  const asmjit::Label done = as_.newLabel();
  move(eax, a);
  move(ecx, b);
  // The host traps on a zero divisor, and on the one signed quotient that overflows, by -1.
  as_.test(ecx, ecx);
  as_.jz(special);
  if (is_signed) {
    as_.cmp(ecx, -1);
    as_.je(special);
  }
  as_.mov(RVDLA_FRAME(discard), x86::edx);
  if (is_signed) {
    as_.cdq();
    as_.idiv(ecx);
  } else {
    as_.xor_(x86::edx, x86::edx);
    as_.div(ecx);
  }
  if (remainder) as_.mov(eax, x86::edx);
  as_.mov(x86::edx, RVDLA_FRAME(discard));
  as_.jmp(done);

  // With ecx 0 or -1: the remainder is a or 0, and the quotient is -1 or -a.
  as_.bind(special);
  as_.not_(ecx);
  if (remainder) {
    as_.and_(eax, ecx);
  } else {
    as_.neg(eax);
    as_.or_(eax, ecx);
  }
  as_.bind(done);
  move(result_, eax);
}

void Arithmetic::dot(const Instruction& in, const Operand& a, const Operand& b) {
  as_.emit(Inst::kIdMovd, x86::xmm1, a);
  as_.emit(Inst::kIdMovd, x86::xmm2, b);
  if (in.op() == Op::DotB) {
    for (const x86::Xmm& bytes : {x86::xmm1, x86::xmm2}) {
      as_.punpcklbw(bytes, bytes);
      as_.psraw(bytes, 8);
    }
  }
  as_.pmaddwd(x86::xmm1, x86::xmm2);
  if (in.op() == Op::DotB) {
    as_.pshufd(x86::xmm2, x86::xmm1, 1);
    as_.paddd(x86::xmm1, x86::xmm2);
  }
  as_.movd(ecx, x86::xmm1);
  binary(Inst::kIdAdd, map_[in.rd], ecx);
}

}  // namespace rvdla::core::x64
