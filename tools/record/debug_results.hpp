#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "spec/units.hpp"

namespace rvdla::tools {

// Cycles by cause. Each cycle has one, so all the rest add up to the first.
inline constexpr std::array<std::string_view, 8> kCostNames{
    "cycles", "instructions", "load", "multiply", "branch", "bus", "system", "sleep"};
using Cost = std::array<std::uint64_t, kCostNames.size()>;

struct FunctionCost {
  std::string name;
  Cost own{};
  Cycles inclusive = 0;
};

struct DebugResults {
  std::optional<std::size_t> findings;  // Of the checks.
  std::vector<FunctionCost> functions;  // The most costly first.
  Cycles sampled_cycles = 0;
  std::optional<Bytes> stack_bytes;
};

}  // namespace rvdla::tools
