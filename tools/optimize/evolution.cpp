#include "tools/optimize/evolution.hpp"

#include <set>

namespace rvdla::tools {
namespace {

// The parents are chosen again after so many children.
constexpr std::size_t kGeneration = 12;
// A small space soon has no new design to give.
constexpr std::size_t kTriesForEachChild = 30;
constexpr std::size_t kMostChangedAxes = 3;

}  // namespace

Places Evolution::family_of(const Candidate& candidate) const {
  Places family;
  for (std::size_t i = 0; i < candidate.design.size(); ++i) {
    if (space_.axes()[i].kind == AxisKind::Array) family.push_back(candidate.design[i]);
  }
  for (const Estimator::Estimate& estimate : candidate.estimates) {
    family.push_back(static_cast<std::size_t>(estimate.placement.loadable));
    family.push_back(static_cast<std::size_t>(estimate.placement.arena));
  }
  return family;
}

bool Evolution::move(Places& design, std::size_t axis, std::int64_t steps) const {
  const auto last = static_cast<std::int64_t>(space_.axes()[axis].values.size()) - 1;
  const std::size_t place =
      std::clamp<std::int64_t>(static_cast<std::int64_t>(design[axis]) + steps, 0, last);
  return std::exchange(design[axis], place) != place;
}

double Evolution::excess(const Places& design, std::optional<std::size_t> loosened) const {
  return total_shortfall(space_.size_shortfalls(design), loosened);
}

double Evolution::repair(Places& design, const std::vector<bool>& kept,
                         std::optional<std::size_t> loosened) {
  double left = excess(design, loosened);
  for (bool has_gained = true; has_gained && left != 0;) {
    has_gained = false;
    const std::size_t first = below(design.size());
    for (std::size_t i = 0; i < design.size() && !has_gained; ++i) {
      const std::size_t axis = (first + i) % design.size();
      if (kept[axis]) continue;
      for (const int direction : {-1, 1}) {
        // Up to an octave at a time, so that one axis does not pay for all.
        for (unsigned step = 0; step < space_.axes()[axis].per_octave && left != 0; ++step) {
          Places next = design;
          if (!move(next, axis, direction)) break;
          const double now = excess(next, loosened);
          if (now >= left) break;
          design = std::move(next);
          left = now;
          has_gained = true;
        }
      }
    }
  }
  return left;
}

void Evolution::seed(std::size_t count) {
  const std::vector<ChipAxis>& axes = space_.axes();
  for (std::size_t i = 0; i < count; ++i) {
    Places design = space_.start();
    for (std::size_t axis = 0; axis < axes.size() && i != 0; ++axis) {
      const bool is_drawn = axes[axis].kind == AxisKind::Array ||
                            (axes[axis].kind == AxisKind::Unpriced && below(2) == 0);
      if (is_drawn) design[axis] = below(1 + below(axes[axis].values.size()));
    }
    repair(design, std::vector<bool>(axes.size()), std::nullopt);
    candidates_.add(design);
  }
}

void Evolution::breed(std::size_t count, const Parents& choose_parents,
                      std::optional<std::size_t> loosened) {
  std::vector<Candidate*> parents = choose_parents();
  std::size_t made = 0;
  for (std::size_t tries = 0; made < count && tries < kTriesForEachChild * count; ++tries) {
    if (parents.empty()) return;
    const Places& parent = parents[below(1 + below(parents.size()))]->design;
    Places child = parent;
    std::vector<bool> changed(child.size());
    for (std::size_t left = 1 + below(1 + below(kMostChangedAxes)); left != 0; --left) {
      const std::size_t axis = below(child.size());
      const std::int64_t octave = space_.axes()[axis].per_octave;
      const std::array<std::int64_t, 6> lengths{1, 1, 2, octave, octave, 2 * octave};
      const std::int64_t steps = lengths[below(lengths.size())];
      changed[axis] = move(child, axis, below(2) == 0 ? steps : -steps);
    }
    if (repair(child, changed, loosened) > excess(parent, loosened)) continue;
    if (candidates_.has(child)) continue;
    candidates_.add(child);
    ++made;
    if (made % kGeneration == 0) parents = choose_parents();
  }
}

std::vector<Candidate*> Evolution::leaders(std::size_t families,
                                           std::optional<std::size_t> loosened) {
  std::vector<Candidate*> best;
  std::set<Places> seen;
  for (Candidate* candidate : candidates_.ranked(loosened)) {
    if (seen.insert(family_of(*candidate)).second) best.push_back(candidate);
    if (best.size() == families) break;
  }
  return best;
}

void Evolution::improve(std::size_t count, std::size_t families,
                        std::optional<std::size_t> loosened) {
  const auto parents = [&] { return leaders(families, loosened); };
  breed(count, parents, loosened);
}

void Evolution::spread(std::size_t count) {
  breed(
      count, [this] { return candidates_.front(); }, std::nullopt);
}

std::vector<Candidate*> Evolution::neighbours(const Candidate& centre,
                                              std::optional<std::size_t> loosened) {
  std::vector<Candidate*> found;
  const std::vector<ChipAxis>& axes = space_.axes();
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    // The array stays as it is put, and the memories make room for it.
    std::vector<bool> kept(axes.size());
    for (std::size_t i = 0; i < axes.size(); ++i)
      kept[i] = i == axis || axes[i].kind == AxisKind::Array;
    for (const int direction : {1, -1}) {
      Places design = centre.design;
      if (!move(design, axis, direction * std::int64_t{axes[axis].per_octave})) continue;
      if (repair(design, kept, loosened) != 0) continue;
      if (Candidate* candidate = candidates_.add(design)) found.push_back(candidate);
    }
  }
  return found;
}

}  // namespace rvdla::tools
