#pragma once

#include <cstddef>
#include <cstdint>

#include "models/dla/rounding.hpp"

namespace rvdla::dla {

// The tile that the vector kernel computes.
inline constexpr std::size_t kTileRows = 4;
inline constexpr std::size_t kTileColumns = 16;

// Exact sums of 16-bit products, on the best vector instructions that the host has.
//   rows     [kTileRows][pairs][2]
//   columns  [pairs][kTileColumns][2]
//   sums     [kTileRows][kTileColumns]
void multiply_tile(const std::int16_t* rows, const std::int16_t* columns, std::size_t pairs,
                   std::int64_t* sums);

// Adds a bias for each column to a tile of sums, wraps them to 48 bits, and rounds away `shift`
// bits, in place.
void round_tile(std::int64_t* sums, const std::int32_t* bias, unsigned shift);

// Clamps a tile in place, and returns how many of its values saturated.
std::uint64_t clamp_tile(std::int64_t* values, const Clamp& clamp);

}  // namespace rvdla::dla
