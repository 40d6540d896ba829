#pragma once

#include <set>

#include "tools/explore/space.hpp"

namespace rvdla::tools {

enum class Search : std::uint8_t { Grid, Random, Guided };

struct Objective {
  std::size_t figure;
  bool maximised;
};

inline constexpr std::size_t kMaxSweepPoints = 1'000'000;

// A sweep file, checked.
struct SweepPlan {
  std::string path;
  std::string text;
  SweepSpace space;
  std::vector<Objective> objectives;
  Search search = Search::Grid;
  std::size_t points = 0;
  std::uint64_t seed = 0;
  unsigned timeout_seconds = 0;
  std::set<std::string> files;  // All that a point may read, and the folders of weights.
};

SweepPlan read_sweep(const std::string& path, const std::string& text);

}  // namespace rvdla::tools
