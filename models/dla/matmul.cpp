#include "models/dla/matmul.hpp"

#include <algorithm>
#include <array>
#include <cstring>

// Highway compiles this file once for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/dla/matmul.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rvdla::dla::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE

void tile(const std::int16_t* rows, const std::int16_t* columns, std::size_t pairs,
          std::int64_t* sums) {
  for (std::size_t row = 0; row < kTileRows; ++row) {
    for (std::size_t column = 0; column < kTileColumns; ++column) {
      std::int64_t sum = 0;
      for (std::size_t term = 0; term < 2 * pairs; ++term) {
        sum += std::int64_t{rows[row * 2 * pairs + term]} *
               columns[(term / 2 * kTileColumns + column) * 2 + term % 2];
      }
      sums[row * kTileColumns + column] = sum;
    }
  }
}

#else

namespace hn = hwy::HWY_NAMESPACE;

// A pair of products nearly fills 32 bits, so a lane keeps two sums of them: one that wraps, and
// one of their upper halves. The true sum follows from the two, for up to this many pairs.
constexpr std::size_t kMaxPairs = 32768;

// Only (-32768)^2 + (-32768)^2 overflows, and by one, so every pair is taken less one.
constexpr std::int32_t kPairBias = -1;

void tile(const std::int16_t* rows, const std::int16_t* columns, std::size_t pairs,
          std::int64_t* sums) {
  constexpr hn::CappedTag<std::int32_t, kTileColumns> d32;
  constexpr hn::Repartition<std::int16_t, decltype(d32)> d16;
  constexpr std::size_t kLanes = hn::MaxLanes(d32);
  using Vector = hn::Vec<decltype(d32)>;

  std::fill_n(sums, kTileRows * kTileColumns, 0);
  for (std::size_t column = 0; column < kTileColumns; column += kLanes) {
    for (std::size_t first = 0; first < pairs; first += kMaxPairs) {
      const std::size_t end = std::min(pairs, first + kMaxPairs);
      std::array<Vector, kTileRows> wrapped;
      std::array<Vector, kTileRows> upper;
      wrapped.fill(hn::Zero(d32));
      upper.fill(hn::Zero(d32));

      for (std::size_t pair = first; pair < end; ++pair) {
        const auto weights = hn::LoadU(d16, columns + (pair * kTileColumns + column) * 2);
#pragma GCC unroll 4
        for (std::size_t row = 0; row < kTileRows; ++row) {
          std::int32_t inputs = 0;
          std::memcpy(&inputs, rows + (row * pairs + pair) * 2, sizeof inputs);
          Vector odd = hn::Zero(d32);
          const Vector even = hn::ReorderWidenMulAccumulate(
              d32, hn::BitCast(d16, hn::Set(d32, inputs)), weights, hn::Zero(d32), odd);
          const Vector product =
              hn::Add(hn::RearrangeToOddPlusEven(even, odd), hn::Set(d32, kPairBias));
          wrapped[row] = hn::Add(wrapped[row], product);
          upper[row] = hn::Add(upper[row], hn::ShiftRight<16>(product));
        }
      }

      const std::int64_t bias = kPairBias * static_cast<std::int64_t>(end - first);
#pragma GCC unroll 4
      for (std::size_t row = 0; row < kTileRows; ++row) {
        std::array<std::int32_t, kLanes> high{};
        std::array<std::int32_t, kLanes> low{};
        hn::StoreU(upper[row], d32, high.data());
        hn::StoreU(hn::Sub(wrapped[row], hn::ShiftLeft<16>(upper[row])), d32, low.data());
        for (std::size_t i = 0; i < kLanes; ++i) {
          sums[row * kTileColumns + column + i] +=
              high[i] * std::int64_t{65536} + static_cast<std::uint32_t>(low[i]) - bias;
        }
      }
    }
  }
}

#endif

// Plain loops, which the compiler vectorises for this instruction set.
void round_sums(std::int64_t* HWY_RESTRICT sums, const std::int32_t* HWY_RESTRICT bias,
                unsigned shift) {
  for (std::size_t row = 0; row < kTileRows; ++row) {
    for (std::size_t column = 0; column < kTileColumns; ++column) {
      std::int64_t& sum = sums[row * kTileColumns + column];
      const auto wrapped =
          static_cast<std::int64_t>(static_cast<std::uint64_t>(sum + bias[column]) << 16) >> 16;
      sum = shift_rounding_up(wrapped, shift);
    }
  }
}

std::uint64_t clamp_values(std::int64_t* HWY_RESTRICT values, Clamp clamp) {
  std::uint64_t saturations = 0;
  for (std::size_t i = 0; i < kTileRows * kTileColumns; ++i) {
    saturations += clamp.saturates(values[i]);
    values[i] = clamp(values[i]);
  }
  return saturations;
}

}  // namespace rvdla::dla::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rvdla::dla {

HWY_EXPORT(tile);
HWY_EXPORT(round_sums);
HWY_EXPORT(clamp_values);

void round_tile(std::int64_t* sums, const std::int32_t* bias, unsigned shift) {
  HWY_DYNAMIC_DISPATCH(round_sums)(sums, bias, shift);
}

std::uint64_t clamp_tile(std::int64_t* values, const Clamp& clamp) {
  return HWY_DYNAMIC_DISPATCH(clamp_values)(values, clamp);
}

void multiply_tile(const std::int16_t* rows, const std::int16_t* columns, std::size_t pairs,
                   std::int64_t* sums) {
  HWY_DYNAMIC_DISPATCH(tile)(rows, columns, pairs, sums);
}

}  // namespace rvdla::dla
#endif
