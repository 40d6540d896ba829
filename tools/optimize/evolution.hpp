#pragma once

#include <random>

#include "tools/optimize/candidates.hpp"

namespace rvdla::tools {

// Finds new candidates by changing a few settings of good ones at random. It only estimates, and
// does the same on every run. Each count is of the designs that are estimated, at most.
class Evolution {
 public:
  Evolution(const ChipSpace& space, Candidates& candidates)
      : space_(space), candidates_(candidates) {}

  // The start, with arrays of all shapes.
  void seed(std::size_t count);
  // From the best of each of the best `families`.
  void improve(std::size_t count, std::size_t families,
               std::optional<std::size_t> loosened = std::nullopt);
  // From the front.
  void spread(std::size_t count);
  // An octave away along each axis, with whatever else that takes to meet the constraints on size.
  std::vector<Candidate*> neighbours(const Candidate& centre,
                                     std::optional<std::size_t> loosened = std::nullopt);
  // The best of each of the best `families`.
  std::vector<Candidate*> leaders(std::size_t families, std::optional<std::size_t> loosened);

  // The shape of its array, and the memories that its data are in. From one family to another, a
  // design must change in several ways at once.
  Places family_of(const Candidate& candidate) const;

 private:
  using Parents = std::function<std::vector<Candidate*>()>;

  void breed(std::size_t count, const Parents& parents, std::optional<std::size_t> loosened);
  double excess(const Places& design, std::optional<std::size_t> loosened) const;
  // Steps along the axes that are not `kept` until the constraints on size are met. Returns what
  // is left of the excess.
  double repair(Places& design, const std::vector<bool>& kept, std::optional<std::size_t> loosened);
  bool move(Places& design, std::size_t axis, std::int64_t steps) const;
  std::size_t below(std::size_t limit) { return random_() % limit; }

  const ChipSpace& space_;
  Candidates& candidates_;
  std::mt19937_64 random_;
};

}  // namespace rvdla::tools
