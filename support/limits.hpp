#pragma once

// The largest inputs that rvdla takes. docs/formats.md lists them.

#include <cstddef>
#include <cstdint>

namespace rvdla {

inline constexpr std::size_t kMebibyte = 1 << 20;

inline constexpr std::size_t kMaxFileBytes = 1024 * kMebibyte;
inline constexpr std::size_t kMaxTextBytes = 16 * kMebibyte;
inline constexpr std::size_t kMaxRunBytes = 64 * kMebibyte;
inline constexpr std::size_t kMaxPictureBytes = 256 * kMebibyte;
// Neither says beforehand how large it is.
inline constexpr std::size_t kMaxPipeBytes = 256 * kMebibyte;
inline constexpr std::size_t kMaxExpandedBytes = 512 * kMebibyte;

inline constexpr std::uint64_t kMaxPixels = 1 << 26;
inline constexpr std::uint64_t kMaxElements = 1 << 27;  // Of one tensor.
inline constexpr std::uint64_t kMaxWeights = 1 << 28;   // Of all a network's constants.
inline constexpr std::size_t kMaxNodes = 10000;

}  // namespace rvdla
