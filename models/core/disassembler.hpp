#pragma once

#include <array>
#include <string>
#include <string_view>

#include "models/core/instruction.hpp"

namespace rvdla::core {

inline constexpr std::array<std::string_view, 32> kRegisterNames{
    "zero", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
    "a1",   "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
    "s6",   "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};

// As GNU objdump writes it with no aliases. A compressed instruction is shown as what it stands
// for.
std::string disassemble(const Instruction& instruction);

}  // namespace rvdla::core
