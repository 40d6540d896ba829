#include "tools/explore/search.hpp"

#include <utility>

namespace rvdla::tools {
namespace {

constexpr std::size_t kLeastRound = 16;
constexpr std::size_t kRounds = 32;

}  // namespace

Searcher::Searcher(const SweepPlan& plan) : plan_(plan), random_(plan.seed) {
  const SweepSpace& space = plan.space;
  if (plan.search == Search::Grid || space.size() <= kMaxSweepPoints) {
    for (Point point = 0; point < space.size() && candidates_.size() <= kMaxSweepPoints; ++point) {
      if (space.allows(point)) candidates_.push_back(point);
    }
    if (candidates_.size() > kMaxSweepPoints)
      throw InputError("{}: the grid has more than {} points; use search: random or guided",
                       plan.path, kMaxSweepPoints);
    if (plan.search != Search::Grid) shuffle(candidates_);
  } else {
    std::unordered_set<Point> drawn;
    for (std::size_t tries = 0; tries < 10 * kMaxSweepPoints && drawn.size() < plan.points;
         ++tries) {
      const Point point = random_() % space.size();
      if (space.allows(point) && drawn.insert(point).second) candidates_.push_back(point);
    }
    std::reverse(candidates_.begin(), candidates_.end());
  }
  if (candidates_.empty())
    throw InputError("{}: no point was found that meets the constraints", plan.path);
  total_ =
      plan.search == Search::Grid ? candidates_.size() : std::min(plan.points, candidates_.size());
}

// std::shuffle differs from one library to another.
void Searcher::shuffle(std::vector<Point>& points) {
  for (std::size_t left = points.size(); left > 1; --left)
    std::swap(points[left - 1], points[random_() % left]);
}

void Searcher::take(std::vector<Point>& from, std::size_t until, std::vector<Point>& round) {
  for (; !from.empty() && taken_.size() < std::min(until, total_); from.pop_back()) {
    if (plan_.space.allows(from.back()) && taken_.insert(from.back()).second)
      round.push_back(from.back());
  }
}

// A guided search starts at random, and then tries the neighbours of the front, or goes on at
// random when none are left.
std::vector<Point> Searcher::next_round(std::vector<PointResult>& results) {
  if (plan_.search == Search::Grid) return std::exchange(candidates_, {});
  std::vector<Point> round;
  mark_front(plan_, results);
  std::vector<Point> near;
  for (const PointResult& result : results) {
    if (!result.on_front) continue;
    for (const Point point : plan_.space.neighbours(result.point)) near.push_back(point);
  }
  shuffle(near);
  const std::size_t until =
      plan_.search == Search::Random
          ? total_
          : taken_.size() + std::max(kLeastRound, total_ / (taken_.empty() ? 5 : kRounds));
  take(near, until, round);
  take(candidates_, until, round);
  return round;
}

}  // namespace rvdla::tools
