#pragma once

#include <array>
#include <cstdint>

#include "models/core/x86/frame.hpp"

namespace rvdla::core::x64 {

// Which guest registers live in host registers; the others stay in the frame. Between regions the
// map is a fixed one, so calls and returns move nothing. A region with loops trades entries of it
// for the registers that its loops use.
class RegisterMap {
 public:
  RegisterMap() = default;
  explicit RegisterMap(const std::array<std::uint32_t, 33>& uses);

  // A 32-bit host register, whose upper half is zero, or a place in the frame.
  asmjit::Operand operator[](std::uint8_t guest) const;

  void load_all(x86::Assembler& as) const;
  void store_all(x86::Assembler& as) const;
  // Emits the moves from the map `from` to this one. They leave rax, rcx and the flags alone.
  void switch_from(const RegisterMap& from, x86::Assembler& as) const;

 private:
  // a0 to a7, sp and s0: the registers that compilers use most.
  std::array<std::uint8_t, 10> guests_{15, 14, 13, 12, 11, 10, 2, 8, 16, 17};
};

}  // namespace rvdla::core::x64
