#pragma once

#include <cstdint>

#include "models/core/config.hpp"
#include "models/core/instruction.hpp"

namespace rvdla::core {

constexpr unsigned length_of(std::uint32_t bits) { return (bits & 3) == 3 ? 4 : 2; }

// The 32-bit instruction that a compressed one stands for, or 0 if it is reserved.
std::uint32_t expand_compressed(std::uint16_t half);

Instruction decode(std::uint32_t raw, Address pc, const Isa& isa);

// `length` is 4 if the first half of the instruction could be fetched.
Instruction fetch_fault(Address address, unsigned length = 2);

}  // namespace rvdla::core
