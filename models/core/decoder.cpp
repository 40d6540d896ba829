#include "models/core/decoder.hpp"

namespace rvdla::core {
namespace {

Op find_op(std::uint32_t bits, const Isa& isa) {
  for (std::size_t i = 0; i < kOps.size(); ++i) {
    if ((bits & kOps[i].mask) == kOps[i].match && isa.has(kOps[i].extension)) {
      return static_cast<Op>(i);
    }
  }
  return Op::Illegal;
}

std::uint32_t immediate(Format format, std::uint32_t bits, Address pc) {
  switch (format) {
    case Format::I:
    case Format::CsrI: return sign_extend(field(bits, 31, 20), 12);
    case Format::Shift: return field(bits, 24, 20);
    case Format::S: return sign_extend(field(bits, 31, 25) << 5 | field(bits, 11, 7), 12);
    case Format::U: return bits & 0xfffff000;
    case Format::UPc: return pc + (bits & 0xfffff000);
    case Format::B:
      return pc + sign_extend(field(bits, 31, 31) << 12 | field(bits, 7, 7) << 11 |
                                  field(bits, 30, 25) << 5 | field(bits, 11, 8) << 1,
                              13);
    case Format::J:
      return pc + sign_extend(field(bits, 31, 31) << 20 | field(bits, 19, 12) << 12 |
                                  field(bits, 20, 20) << 11 | field(bits, 30, 21) << 1,
                              21);
    default: return 0;
  }
}

}  // namespace

Instruction decode(std::uint32_t raw, Address pc, const Isa& isa) {
  Instruction result{};
  const unsigned length = length_of(raw);
  result.bits = length == 4 ? raw : raw & 0xffff;
  std::uint32_t bits = result.bits;
  if (length == 2) bits = isa.has(Extension::C) ? expand_compressed(raw & 0xffff) : 0;

  const Op op = find_op(bits, isa);
  const Format format = info(op).format;
  const bool has_rs1 = reads_rs2(format) || format == Format::I || format == Format::Shift ||
                       format == Format::Unary;
  const bool has_rd = format != Format::S && format != Format::B && format != Format::None;
  result.handler = handler_of(op, length);
  result.rd = has_rd && field(bits, 11, 7) != 0 ? field(bits, 11, 7) : kSink;
  result.rs1 = has_rs1 ? field(bits, 19, 15) : 0;
  result.rs2 = reads_rs2(format) ? field(bits, 24, 20) : 0;
  result.imm = immediate(format, bits, pc);
  return result;
}

Instruction fetch_fault(Address address, unsigned length) {
  return {handler_of(Op::FetchFault, length), kSink, 0, 0, address, 0};
}

}  // namespace rvdla::core
