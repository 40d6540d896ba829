#pragma once

// The designs that the search has met, with their simulated or else their predicted figures.

#include "tools/optimize/chip_space.hpp"

namespace rvdla::tools {

struct Candidate {
  Places design;
  std::vector<Estimator::Estimate> estimates;  // By network, as is the next.
  std::vector<Figures> figures;
  bool is_simulated = false;

  std::vector<double> shortfalls;  // By constraint.
  // The plan's two objectives, as logarithms that are to be made small.
  std::array<double, 2> costs{};
  // The logarithm of all that the design is built from, priced or not.
  double size = 0;

  bool is_feasible() const;
};

// Less is better: how far a design is from the constraints, and then what it costs.
using Rank = std::pair<double, double>;

// A `loosened` constraint counts as met until one side is twice the other.
double total_shortfall(const std::vector<double>& shortfalls, std::optional<std::size_t> loosened);
Rank rank_of(const Candidate& candidate, std::optional<std::size_t> loosened = std::nullopt);

// The feasible ones that no other beats in both objectives, the best in the first one first.
std::vector<Candidate*> front_of(std::vector<Candidate*> candidates);

class Candidates {
 public:
  explicit Candidates(ChipSpace& space) : space_(space) {}

  bool has(const Places& design) const { return known_.count(design) != 0; }
  // Estimates it if it is new. Null if it cannot run. A candidate keeps its address.
  Candidate* add(const Places& design);
  // Gives it the figures of its simulation, which are NaN for a run that failed.
  void set_simulated(Candidate& candidate, std::vector<Figures> figures);
  // Predicts the others again, after simulations.
  void update();

  // The best first.
  std::vector<Candidate*> ranked(std::optional<std::size_t> loosened = std::nullopt);
  std::vector<Candidate*> front() { return front_of(ranked()); }
  // The best that was simulated. It is no worse than the first, if that is feasible.
  const Candidate& winner() const;
  const std::vector<Candidate*>& simulated() const { return simulated_; }
  // Whether the estimate sees no difference between them but their sizes.
  bool look_alike(const Candidate& a, const Candidate& b) const;

 private:
  const Candidate* nearest_simulated(const Places& design) const;
  void predict(Candidate& candidate);
  void score(Candidate& candidate) const;

  ChipSpace& space_;
  std::deque<Candidate> all_;
  std::map<Places, Candidate*> known_;
  std::vector<Candidate*> simulated_;
};

}  // namespace rvdla::tools
