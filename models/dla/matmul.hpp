#pragma once

#include <cstddef>
#include <cstdint>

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

struct Rescaling {
  unsigned shift;
  std::int64_t min;
  std::int64_t max;
};

// Adds a bias for each column to a tile of sums, and wraps them to 48 bits. Then rounds and clamps
// them, in place.
void finish_tile(std::int64_t* sums, const std::int32_t* bias, const Rescaling& rescaling);

}  // namespace rvdla::dla
