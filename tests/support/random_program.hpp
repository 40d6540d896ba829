#pragma once

// Random programs that trap, take interrupts and jump into the middle of instructions.

#include "tests/support/core_rig.hpp"
#include "tests/support/random.hpp"

namespace rvdla::test {

using core::Kind;
using core::Op;
using Word = std::uint32_t;

inline constexpr Word kCode = 3;  // Registers that the generator keeps for itself.
inline constexpr Word kData = 4;
inline constexpr Word kTemp = 31;
inline constexpr Address kBodyBytes = 0x400;
inline constexpr Address kHandler = 0x900;  // Beyond the reach of stores from kCode and kData.
inline constexpr Address kDataOffset = 0x2000;
inline constexpr Word kMstatus = 0x300;
inline constexpr Word kMisa = 0x301;
inline constexpr Word kMie = 0x304;
inline constexpr Word kMtvec = 0x305;
inline constexpr Word kMscratch = 0x340;
inline constexpr Word kMepc = 0x341;
inline constexpr Word kMtval = 0x343;
inline constexpr Word kMcycle = 0xb00;

class ProgramGenerator {
 public:
  ProgramGenerator(Random& random, bool rewrites_itself)
      : random_(random), rewrites_itself_(rewrites_itself) {}

  Program generate() {
    program_.jal(0, kHandler + 0x80);
    while (program_.here() < kBodyBytes) add_instruction();
    program_.jal(0, 4);

    // Resumes at a place that follows from the cycle count, so that no loop holds on for long.
    program_.bytes.resize(kHandler);
    program_.lui(kCode, CoreRig::kBase);
    program_.lui(kData, CoreRig::kBase + kDataOffset);
    program_.store(Op::Sw, 0, 0, 0);
    program_.op(Op::Csrrs, kTemp, 0, kMcycle);
    program_.op(Op::Slli, kTemp, kTemp, 2);
    program_.op(Op::Andi, kTemp, kTemp, kBodyBytes - 4);
    program_.op(Op::Add, kTemp, kTemp, kCode);
    program_.op(Op::Addi, kTemp, kTemp, 4);
    program_.op(Op::Csrrw, 0, kTemp, kMepc);
    program_.op(Op::Mret, 0, 0, 0);

    program_.bytes.resize(kHandler + 0x80);
    for (Word reg = 1; reg < 32; ++reg) program_.lui(reg, random_.word() << 12);
    program_.lui(kTemp, CoreRig::kBase + 0x1000);
    program_.op(Op::Addi, kTemp, kTemp, kHandler - 0x1000);
    program_.op(Op::Csrrw, 0, kTemp, kMtvec);
    program_.op(Op::Addi, kTemp, 0, -1);
    program_.op(Op::Csrrw, 0, kTemp, kMie);
    program_.op(Op::Csrrsi, 0, 8, kMstatus);
    program_.op(Op::Ecall, 0, 0, 0);
    return program_;
  }

 private:
  Word source() { return random_.between(0, 31); }

  Word destination() {
    const Word reg = source();
    return reg == kCode || reg == kData ? 0 : reg;
  }

  Address target() {
    const Address near = program_.here() + 2 * random_.between(0, 40) - 30;
    const Address anywhere = random_.between(0, kBodyBytes);
    return std::clamp<Address>(random_.one_in(8) ? anywhere : near, 4, kBodyBytes) &
           (random_.one_in(4) ? ~1U : ~3U);
  }

  // Pairs keep most instructions on word boundaries, where most jumps land.
  void add_compressed() {
    for (unsigned count = random_.one_in(6) ? 1 : 2; count > 0;) {
      const Word half = random_.between(0, 0xffff);
      if (core::length_of(half) != 2) continue;
      const core::Instruction decoded = core::decode(half, 0, isa_);
      if (decoded.kind() != Kind::Alu || decoded.rd == kCode || decoded.rd == kData) continue;
      program_.raw(half, 2);
      --count;
    }
  }

  void add_access(Op op) {
    Word base = kData;
    Word offset = random_.between(0, 255) & (random_.one_in(16) ? ~0U : -core::access_bytes(op));
    if (random_.one_in(30)) base = random_.one_in(2) ? 0 : source();
    if (rewrites_itself_ && random_.one_in(20)) {
      base = kCode;
      offset = target();
    }
    if (core::info(op).kind == Kind::Store) return program_.store(op, base, source(), offset);
    program_.op(op, destination(), base, offset);
  }

  void add_jump() {
    const Word link = random_.pick<Word>({0, 0, 1, 1, 5, 7});
    switch (random_.between(0, 2)) {
      case 0: return program_.jal(link, target());
      case 1: return program_.op(Op::Jalr, link, kCode, target() + random_.between(0, 1));
      default: return program_.op(Op::Jalr, link, random_.pick<Word>({1, 5}), 0);
    }
  }

  void add_instruction() {
    if (random_.one_in(8)) return add_compressed();
    if (random_.one_in(10)) {
      // Values at which division, shifts and comparisons have special cases.
      if (random_.one_in(3)) return program_.lui(destination(), 0x80000000);
      return program_.op(Op::Addi, destination(), 0, random_.between(0, 4) - 2);
    }
    if (random_.one_in(20)) {
      // A branch over one instruction, which compilers use for a conditional update.
      program_.branch(random_.pick({Op::Beq, Op::Bne, Op::Blt, Op::Bgeu}), source(), source(),
                      program_.here() + 8);
    }
    const auto op = static_cast<Op>(
        random_.between(static_cast<Word>(Op::Lui), static_cast<Word>(Op::Illegal) - 1));
    const core::OpInfo& info = core::info(op);
    switch (info.kind) {
      case Kind::Load:
      case Kind::Store: return add_access(op);
      case Kind::Branch: return program_.branch(op, source(), source(), target());
      case Kind::Jump: return add_jump();
      case Kind::Atomic:
        if (random_.one_in(10)) program_.op(op, destination(), kData, op == Op::Lr ? 0 : source());
        return;
      case Kind::Csr:
        if (random_.one_in(6))
          program_.op(Op::Csrrs, destination(), 0, kMcycle + random_.between(2, 8));
        if (random_.one_in(20)) {
          program_.op(op, destination(), source(), random_.pick({kMisa, kMscratch, kMepc, kMtval}));
        }
        return;
      case Kind::System:
        if (random_.one_in(10)) program_.op(op, 0, 0, 0);
        return;
      default:
        program_.raw(info.match | (((random_.word() & ~0xfffU) | destination() << 7) & ~info.mask));
    }
  }

  const core::Isa isa_ = *core::Isa::parse("rv32imac_zba_zbb_xdot");
  Random& random_;
  bool rewrites_itself_;
  Program program_;
};

// The code is in either memory, and the data in the same, in the other or in both.
inline RigMemories random_memories(Random& random) {
  RigMemories memories;
  if (random.one_in(4)) return memories;
  memories.fetch_wait = random.pick<Word>({0, 0, 1, 1, 2, 5});
  memories.data_wait = random.pick<Word>({0, 0, 1, 3});
  if (random.one_in(2)) return memories;
  memories.split = kDataOffset + random.pick<Word>({0, 0x80, 0x800});
  memories.external_first = !random.one_in(4);
  memories.external_fetch_wait = random.pick<Word>({0, 1, 2, 9});
  memories.external_data_wait = random.pick<Word>({0, 1, 2, 9});
  return memories;
}

inline core::CacheShape random_cache(Random& random) {
  if (random.one_in(3)) return {};
  return {random.pick<Word>({256, 1024, 4096}), random.pick<Word>({4, 16, 32}),
          random.pick<Word>({1, 2, 4})};
}

// RVDLA_RANDOM_PROGRAMS asks for a longer run than CI's.
inline unsigned program_count(unsigned usual) {
  const char* wanted = std::getenv("RVDLA_RANDOM_PROGRAMS");
  return wanted != nullptr ? std::stoul(wanted) : usual;
}

}  // namespace rvdla::test
