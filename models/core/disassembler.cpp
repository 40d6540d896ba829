#include "models/core/disassembler.hpp"

#include <fmt/format.h>

#include <cctype>

#include "models/core/csr.hpp"

namespace rvdla::core {
namespace {

// A later capital in the table's name stands for a dot.
std::string mnemonic(Op op) {
  static constexpr std::array<std::string_view, kOps.size()> kNames{
      "",
      "",
#define X(name, ...) #name,
#include "models/core/instructions.def"
#undef X
  };
  std::string text;
  for (const char letter : kNames[static_cast<std::size_t>(op)]) {
    if (!text.empty() && std::isupper(letter) != 0) text += '.';
    text += static_cast<char>(std::tolower(letter));
  }
  if (info(op).kind == Kind::Dot) return "cv.sdotsp" + text.substr(3);
  return info(op).kind == Kind::Atomic ? text + ".w" : text;
}

std::string csr_name(std::uint32_t number) {
  for (const auto& [name, known] : kNamedCsrs) {
    if (known == number) return std::string(name);
  }
  return fmt::format("{:#x}", number);
}

std::string operands(const Instruction& in) {
  const std::string_view rd = kRegisterNames[in.rd % kSink];
  const std::string_view rs1 = kRegisterNames[in.rs1];
  const std::string_view rs2 = kRegisterNames[in.rs2];
  const Format format = info(in.op()).format;
  if (in.kind() == Kind::Csr) {
    return fmt::format("{},{},{}", rd, csr_name(in.imm & 0xfff),
                       format == Format::CsrI ? std::to_string(field(in.bits, 19, 15)) : rs1);
  }
  if (in.kind() == Kind::Atomic) {
    return in.op() == Op::Lr ? fmt::format("{},({})", rd, rs1)
                             : fmt::format("{},{},({})", rd, rs2, rs1);
  }
  if (in.op() == Op::Custom0 || in.op() == Op::Custom1)
    return fmt::format("{},{},{},{}", rd, rs1, rs2, custom_function(in.bits));
  if (in.kind() == Kind::Load || in.op() == Op::Jalr)
    return fmt::format("{},{}({})", rd, s32(in.imm), rs1);
  switch (format) {
    case Format::R: return fmt::format("{},{},{}", rd, rs1, rs2);
    case Format::I: return fmt::format("{},{},{}", rd, rs1, s32(in.imm));
    case Format::Shift: return fmt::format("{},{},{:#x}", rd, rs1, in.imm);
    case Format::Unary: return fmt::format("{},{}", rd, rs1);
    case Format::S: return fmt::format("{},{}({})", rs2, s32(in.imm), rs1);
    case Format::B: return fmt::format("{},{},{:x}", rs1, rs2, in.imm);
    case Format::J: return fmt::format("{},{:x}", rd, in.imm);
    case Format::U: return fmt::format("{},{:#x}", rd, in.imm >> 12);
    case Format::UPc: return fmt::format("{},{:#x}", rd, in.bits >> 12);
    default: return {};
  }
}

}  // namespace

std::string disassemble(const Instruction& instruction) {
  const std::string rest = operands(instruction);
  return mnemonic(instruction.op()) + (rest.empty() ? "" : " " + rest);
}

}  // namespace rvdla::core
