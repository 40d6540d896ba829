#pragma once

#include "models/core/instruction.hpp"
#include "models/core/x86/registers.hpp"

namespace rvdla::core::x64 {

// Host code for the instructions that only compute a register. It knows nothing of their cost.
class Arithmetic {
 public:
  Arithmetic(x86::Assembler& as, const RegisterMap& map) : as_(as), map_(map) {}

  static bool supports(const Instruction& instruction);

  // Computes the instruction into `result`: a place of the map, or eax.
  void emit(const Instruction& instruction, const asmjit::Operand& result);

  // Sets the flags by comparing two guest registers. May use ecx.
  void compare(std::uint8_t rs1, std::uint8_t rs2);
  // eax = rs1 + offset
  void add_to_eax(std::uint8_t rs1, std::uint32_t offset);
  // The operand's own register, or `scratch` loaded with it.
  x86::Gpd in_register(const asmjit::Operand& value, const x86::Gpd& scratch);
  // May use eax.
  void move(const asmjit::Operand& to, const asmjit::Operand& from);

 private:
  using Operand = asmjit::Operand;

  void emit_base(const Instruction& in, const Operand& a, const Operand& b);
  void emit_bit_manipulation(const Instruction& in, const Operand& a, const Operand& b);

  void binary(asmjit::InstId id, const Operand& a, const Operand& b, bool commutes = false);
  void add(const Operand& a, const Operand& b, std::uint32_t shift_of_a = 0);
  void shift(asmjit::InstId id, const Operand& a, const Operand& count);
  void set_if(x86::CondCode condition, const Operand& a, const Operand& b);
  void with_inverse(asmjit::InstId id, const Operand& a, const Operand& b);
  void take_b_if(x86::CondCode condition, const Operand& a, const Operand& b);
  void extend(asmjit::InstId id, const Operand& a, std::uint32_t bytes);
  void multiply_high(Op op, const Operand& a, const Operand& b);
  void divide(Op op, const Operand& a, const Operand& b);
  void dot(const Instruction& in, const Operand& a, const Operand& b);

  // Where to build the result: its own register, or eax.
  x86::Gpd work() const { return result_.isReg() ? result_.as<x86::Gpd>() : x86::eax; }

  x86::Assembler& as_;
  const RegisterMap& map_;
  Operand result_;
};

}  // namespace rvdla::core::x64
