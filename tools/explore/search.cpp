#include "tools/explore/search.hpp"

#include <utility>

#include "support/error.hpp"
#include "tools/host/progress.hpp"

namespace rvdla::tools {
namespace {

constexpr std::size_t kLeastRound = 16;
constexpr std::size_t kPartsInFirstRound = 5;  // It takes one of them.
constexpr std::size_t kRounds = 32;
constexpr std::size_t kMostDraws = 10 * kMaxSweepPoints;
constexpr std::size_t kTestsBetweenUpdates = 4096;

}  // namespace

Searcher::Searcher(const SweepPlan& plan) : plan_(plan), random_(plan.seed) {
  if (plan.search == Search::Grid || plan.space.size() <= kMaxSweepPoints) {
    list_candidates();
    if (plan.search != Search::Grid) shuffle(candidates_);
  } else {
    draw_candidates();
  }
  if (candidates_.empty())
    throw InputError("{}: no point was found that meets the constraints", plan.path);
  total_ = candidates_.size();
  if (plan.search != Search::Grid) total_ = std::min(plan.points, total_);
  if (plan.spans_networks()) total_ -= total_ % plan.space.networks();
}

void Searcher::list_candidates() {
  Progress progress(plan_.space.size(), "combinations tested against the constraints");
  for (Point point = 0; point < plan_.space.size(); ++point) {
    if (plan_.space.allows(point)) candidates_.push_back(point);
    if (candidates_.size() > kMaxSweepPoints)
      throw InputError("{}: the grid has more than {} points; use search: random or guided",
                       plan_.path, kMaxSweepPoints);
    progress.input_done();
    if (point % kTestsBetweenUpdates == 0) progress.update(std::nullopt);
  }
}

void Searcher::draw_candidates() {
  Progress progress(plan_.points, "points drawn");
  std::unordered_set<Point> drawn;
  for (std::size_t tries = 0; tries < kMostDraws && drawn.size() < plan_.points; ++tries) {
    if (tries % kTestsBetweenUpdates == 0) progress.update(std::nullopt);
    const Point point = random_() % plan_.space.size();
    if (!plan_.space.allows(point) || drawn.count(point) != 0) continue;
    drawn.insert(point);
    candidates_.push_back(point);
    progress.input_done();
  }
  std::reverse(candidates_.begin(), candidates_.end());
}

// std::shuffle differs from one library to another.
void Searcher::shuffle(std::vector<Point>& points) {
  for (std::size_t left = points.size(); left > 1; --left)
    std::swap(points[left - 1], points[random_() % left]);
}

void Searcher::take(std::vector<Point>& from, std::size_t until, std::vector<Point>& round) {
  while (!from.empty() && taken_.size() < std::min(until, total_)) {
    const Point point = from.back();
    from.pop_back();
    if (!plan_.space.allows(point) || taken_.count(point) != 0) continue;
    for (std::size_t network = 0; network < plan_.space.networks(); ++network) {
      const Point sibling = plan_.space.on_network(point, network);
      if (sibling != point && !plan_.spans_networks()) continue;
      taken_.insert(sibling);
      round.push_back(sibling);
    }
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
  std::size_t until = total_;
  if (plan_.search == Search::Guided) {
    const std::size_t parts = taken_.empty() ? kPartsInFirstRound : kRounds;
    until = taken_.size() + std::max(kLeastRound, total_ / parts);
  }
  take(near, until, round);
  take(candidates_, until, round);
  return round;
}

}  // namespace rvdla::tools
