// The C extension: each 16-bit instruction is rewritten as the 32-bit one that it stands for.

#include "models/core/decoder.hpp"

namespace rvdla::core {
namespace {

using Word = std::uint32_t;

constexpr Word kRa = 1;
constexpr Word kSp = 2;
constexpr Word kReserved = 0;

constexpr Word r_type(Op op, Word rd, Word rs1, Word rs2) {
  return info(op).match | rd << 7 | rs1 << 15 | rs2 << 20;
}

constexpr Word i_type(Op op, Word rd, Word rs1, Word imm) { return r_type(op, rd, rs1, imm); }

constexpr Word store(Word base, Word source, Word offset) {
  return r_type(Op::Sw, offset & 31, base, source) | (offset >> 5) << 25;
}

constexpr Word branch(Op op, Word h) {
  const Word offset =
      sign_extend(field(h, 12, 12) << 8 | field(h, 6, 5) << 6 | field(h, 2, 2) << 5 |
                      field(h, 11, 10) << 3 | field(h, 4, 3) << 1,
                  9);
  return r_type(op, field(offset, 4, 1) << 1 | field(offset, 11, 11), 8 + field(h, 9, 7), 0) |
         field(offset, 10, 5) << 25 | field(offset, 12, 12) << 31;
}

constexpr Word jump(Word rd, Word h) {
  const Word offset = sign_extend(
      field(h, 12, 12) << 11 | field(h, 8, 8) << 10 | field(h, 10, 9) << 8 | field(h, 6, 6) << 7 |
          field(h, 7, 7) << 6 | field(h, 2, 2) << 5 | field(h, 11, 11) << 4 | field(h, 5, 3) << 1,
      12);
  return info(Op::Jal).match | rd << 7 | field(offset, 19, 12) << 12 | field(offset, 11, 11) << 20 |
         field(offset, 10, 1) << 21 | field(offset, 20, 20) << 31;
}

constexpr Word six_bits(Word h) { return field(h, 12, 12) << 5 | field(h, 6, 2); }

Word quadrant0(Word h) {
  const Word reg = 8 + field(h, 4, 2);
  const Word base = 8 + field(h, 9, 7);
  const Word offset = field(h, 5, 5) << 6 | field(h, 12, 10) << 3 | field(h, 6, 6) << 2;
  switch (field(h, 15, 13)) {
    case 0: {
      const Word imm =
          field(h, 10, 7) << 6 | field(h, 12, 11) << 4 | field(h, 5, 5) << 3 | field(h, 6, 6) << 2;
      return imm == 0 ? kReserved : i_type(Op::Addi, reg, kSp, imm);
    }
    case 2: return i_type(Op::Lw, reg, base, offset);
    case 6: return store(base, reg, offset);
    default: return kReserved;
  }
}

// A shift by 32 or more sets a bit that no 32-bit shift has, so it decodes as illegal.
Word arithmetic(Word h) {
  const Word rd = 8 + field(h, 9, 7);
  constexpr std::array kRegisterOps{Op::Sub, Op::Xor, Op::Or, Op::And};
  switch (field(h, 11, 10)) {
    case 0: return i_type(Op::Srli, rd, rd, six_bits(h));
    case 1: return i_type(Op::Srai, rd, rd, six_bits(h));
    case 2: return i_type(Op::Andi, rd, rd, sign_extend(six_bits(h), 6));
    default:
      if (field(h, 12, 12) != 0) return kReserved;
      return r_type(kRegisterOps[field(h, 6, 5)], rd, rd, 8 + field(h, 4, 2));
  }
}

Word quadrant1(Word h) {
  const Word rd = field(h, 11, 7);
  const Word imm = sign_extend(six_bits(h), 6);
  switch (field(h, 15, 13)) {
    case 0: return i_type(Op::Addi, rd, rd, imm);
    case 1: return jump(kRa, h);
    case 2: return i_type(Op::Addi, rd, 0, imm);
    case 3:
      if (imm == 0) return kReserved;
      if (rd != kSp) return info(Op::Lui).match | rd << 7 | imm << 12;
      return i_type(Op::Addi, kSp, kSp,
                    sign_extend(field(h, 12, 12) << 9 | field(h, 4, 3) << 7 | field(h, 5, 5) << 6 |
                                    field(h, 2, 2) << 5 | field(h, 6, 6) << 4,
                                10));
    case 4: return arithmetic(h);
    case 5: return jump(0, h);
    case 6: return branch(Op::Beq, h);
    default: return branch(Op::Bne, h);
  }
}

Word quadrant2(Word h) {
  const Word rd = field(h, 11, 7);
  const Word rs2 = field(h, 6, 2);
  const bool bit12 = field(h, 12, 12) != 0;
  switch (field(h, 15, 13)) {
    case 0: return i_type(Op::Slli, rd, rd, six_bits(h));
    case 2:
      if (rd == 0) return kReserved;
      return i_type(Op::Lw, rd, kSp,
                    field(h, 3, 2) << 6 | field(h, 12, 12) << 5 | field(h, 6, 4) << 2);
    case 4:
      if (rs2 != 0) return r_type(Op::Add, rd, bit12 ? rd : 0, rs2);
      if (rd != 0) return i_type(Op::Jalr, bit12 ? kRa : 0, rd, 0);
      return bit12 ? info(Op::Ebreak).match : kReserved;
    case 6: return store(kSp, rs2, field(h, 8, 7) << 6 | field(h, 12, 9) << 2);
    default: return kReserved;
  }
}

}  // namespace

std::uint32_t expand_compressed(std::uint16_t half) {
  switch (half & 3) {
    case 0: return quadrant0(half);
    case 1: return quadrant1(half);
    default: return quadrant2(half);
  }
}

}  // namespace rvdla::core
