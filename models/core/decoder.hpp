#pragma once

#include <cstdint>

#include "models/core/config.hpp"
#include "models/core/instruction.hpp"

namespace rvdla::core {

constexpr unsigned length_of(std::uint32_t bits) { return (bits & 3) == 3 ? 4 : 2; }

// The 32-bit instruction that a compressed one stands for, or 0 if it is reserved.
std::uint32_t expand_compressed(std::uint16_t half);

// `next_bits` is the instruction after this one, on which the cost of a load depends.
// `fetch_wait` is added to its cycles.
Instruction decode(std::uint32_t bits, std::uint32_t next_bits, Address pc, unsigned fetch_wait,
                   const Config& config);

Instruction fetch_fault(Address address);

}  // namespace rvdla::core
