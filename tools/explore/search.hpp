#pragma once

#include <random>
#include <unordered_set>

#include "tools/explore/results.hpp"

namespace rvdla::tools {

// Chooses points, in rounds. They depend on the plan and the results alone, so a sweep is the same
// however many workers run it and however often it is resumed.
class Searcher {
 public:
  explicit Searcher(const SweepPlan& plan);

  // At most.
  std::size_t total() const { return total_; }
  // Empty at the end.
  std::vector<Point> next_round(std::vector<PointResult>& results);

 private:
  void list_candidates();
  void draw_candidates();
  void shuffle(std::vector<Point>& points);
  void take(std::vector<Point>& from, std::size_t until, std::vector<Point>& round);

  const SweepPlan& plan_;
  std::mt19937_64 random_;
  std::vector<Point> candidates_;  // From the back.
  std::unordered_set<Point> taken_;
  std::size_t total_;
};

}  // namespace rvdla::tools
