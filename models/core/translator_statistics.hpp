#pragma once

#include <cstdint>

namespace rvdla::core {

struct TranslatorStatistics {
  std::uint64_t instructions = 0;  // Retired by translated code.
  std::uint64_t regions = 0;
  std::uint64_t flushes = 0;
};

}  // namespace rvdla::core
