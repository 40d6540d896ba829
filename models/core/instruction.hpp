#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "models/core/isa.hpp"

namespace rvdla::core {

// UPc is U with the pc added; Unary reads rs1 alone; CsrI has a constant where rs1 would be.
enum class Format : std::uint8_t { R, I, S, B, U, UPc, J, Shift, Unary, CsrI, None };

enum class Kind : std::uint8_t {
  Alu,
  Multiply,
  Divide,
  Dot,
  Load,
  Store,
  Branch,
  Jump,
  Atomic,
  Csr,
  System,
};

// Undecoded is zero, so that fresh pages of the code cache need no filling. Leave ends a run of the
// interpreter's loop.
enum class Op : std::uint8_t {
  Undecoded,
  Leave,
#define X(name, ...) name,
#include "models/core/instructions.def"
#undef X
};

struct OpInfo {
  std::uint32_t mask;
  std::uint32_t match;
  Format format;
  Kind kind;
  Extension extension;
};

inline constexpr OpInfo kNoInstruction{0, 1, Format::None, Kind::System, Extension::I};
inline constexpr std::array kOps{
    kNoInstruction,
    kNoInstruction,
#define X(name, mask, match, format, kind, extension, meaning) \
  OpInfo{mask, match, Format::format, Kind::kind, Extension::extension},
#include "models/core/instructions.def"
#undef X
};

constexpr const OpInfo& info(Op op) { return kOps[static_cast<std::size_t>(op)]; }

constexpr bool reads_rs2(Format format) {
  return format == Format::R || format == Format::S || format == Format::B;
}

// Of a load, store or atomic.
constexpr unsigned access_bytes(Op op) { return 1U << ((info(op).match >> 12) & 3); }

// Writes to x0 go to this extra register, so that no instruction has to test for them.
inline constexpr std::uint8_t kSink = 32;

// The interpreter has a handler for each operation at each length.
constexpr std::uint8_t handler_of(Op op, unsigned length) {
  return static_cast<std::uint8_t>(static_cast<unsigned>(op) * 2 + (length == 2 ? 1 : 0));
}
static_assert(kOps.size() <= 128);

// A decoded instruction. Registers that it does not use are x0 and kSink.
struct Instruction {
  std::uint8_t handler;
  std::uint8_t rd;
  std::uint8_t rs1;
  std::uint8_t rs2;
  std::uint32_t imm;  // The absolute target, for a branch or jal.
  std::uint32_t bits;

  Op op() const { return static_cast<Op>(handler / 2); }
  Kind kind() const { return info(op()).kind; }
  unsigned length() const { return handler % 2 == 1 ? 2 : 4; }
};

inline bool reads_register(const Instruction& in, std::uint8_t reg) {
  if (reg == 0 || reg == kSink) return false;
  return in.rs1 == reg || in.rs2 == reg || (in.kind() == Kind::Dot && in.rd == reg);
}

constexpr std::int32_t s32(std::uint32_t value) { return static_cast<std::int32_t>(value); }
constexpr std::int64_t s64(std::uint32_t value) { return s32(value); }

constexpr std::uint32_t sign_extend(std::uint32_t value, unsigned width) {
  return static_cast<std::uint32_t>(s32(value << (32 - width)) >> (32 - width));
}

constexpr std::uint32_t field(std::uint32_t bits, unsigned high, unsigned low) {
  return (bits >> low) & ((2U << (high - low)) - 1);
}

// Which of an opcode's custom instructions this is: funct7 and then funct3, as in CFU Playground.
constexpr std::uint32_t custom_function(std::uint32_t bits) {
  return field(bits, 31, 25) << 3 | field(bits, 14, 12);
}

constexpr unsigned bit_width(std::uint32_t value) {
  return value == 0 ? 0 : 32 - __builtin_clz(value);
}

constexpr std::uint32_t rotate_right(std::uint32_t value, std::uint32_t count) {
  return value >> (count & 31) | value << (-count & 31);
}

constexpr std::uint32_t nonzero_bytes(std::uint32_t value) {
  std::uint32_t result = 0;
  for (std::uint32_t byte = 0xff; byte != 0; byte <<= 8) result |= (value & byte) != 0 ? byte : 0;
  return result;
}

constexpr std::uint32_t packed_dot(std::uint32_t a, std::uint32_t b, unsigned width) {
  std::uint32_t sum = 0;
  for (unsigned low = 0; low < 32; low += width) {
    sum += sign_extend(a >> low, width) * sign_extend(b >> low, width);
  }
  return sum;
}

// The `meaning` column of the table. With a constant `op` this compiles to that expression alone.
[[gnu::always_inline]] constexpr std::uint32_t evaluate(Op op, std::uint32_t a, std::uint32_t b,
                                                        std::uint32_t c = 0) {
  switch (op) {
#define X(name, mask, match, format, kind, extension, meaning) \
  case Op::name:                                               \
    return static_cast<std::uint32_t>(meaning);
#include "models/core/instructions.def"
#undef X
    default: return 0;
  }
}

}  // namespace rvdla::core
