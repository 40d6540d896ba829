#include "tools/optimize/chip_summary.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/erase.hpp>

#include "tools/explore/results.hpp"

namespace rvdla::tools {
namespace {

using Lines = std::vector<std::vector<std::string>>;

// In the second objective, between the designs that are printed.
constexpr double kLeastStepOfFront = 0.03;

std::string format_number(double number) {
  if (number == std::floor(number) || std::abs(number) >= 1000)
    return fmt::format("{:.0f}", number);
  return fmt::format("{:.4g}", number);
}

std::string value_at(const ChipSpace& space, const Places& design, std::size_t axis) {
  return text_of(space.axes()[axis].values[design[axis]]);
}

// Its two sides on the network that comes nearest to failing it, or fails it worst.
std::string describe_sides(const ChipSpace& space, const Constraint& constraint,
                           const Candidate& candidate) {
  const Valuation values = space.valuation(candidate.design, candidate.figures);
  const auto urgency = [&](std::size_t network) {
    const auto [left, right] = constraint.sides(values, network);
    return std::pair(constraint.shortfall(values, network), -std::abs(left - right));
  };
  std::size_t worst = 0;
  for (std::size_t network = 1; network < values.networks; ++network) {
    if (urgency(network) > urgency(worst)) worst = network;
  }
  for (const std::size_t figure : constraint.figures()) {
    if (std::isnan(candidate.figures[worst][figure]))
      return fmt::format("its run gives no {}", kFigureNames[figure]);
  }
  const auto [left, right] = constraint.sides(values, worst);
  return fmt::format("{} against {}", format_number(left), format_number(right));
}

std::string format_changes(const ChipSpace& space, const Candidate& start,
                           const Candidate& winner) {
  Lines lines{{"", "start", "chosen"}};
  for (std::size_t i = 0; i < space.axes().size(); ++i) {
    lines.push_back(
        {space.axes()[i].key, value_at(space, start.design, i), value_at(space, winner.design, i)});
  }
  const auto add_figure = [&](const std::string& prefix, std::string_view name,
                              std::size_t network) {
    const std::size_t figure = figure_index(name);
    if (std::isnan(winner.figures[network][figure])) return;
    lines.push_back({prefix + std::string(name), format_number(start.figures[network][figure]),
                     format_number(winner.figures[network][figure])});
  };
  for (const char* name : {"multipliers", "scratchpad_bytes", "estimated_area"})
    add_figure("", name, 0);
  const std::vector<Choice>& networks = space.plan().space.axes()[0].choices;
  for (std::size_t network = 0; network < networks.size(); ++network) {
    const std::string prefix = networks.size() > 1 ? text_of(networks[network].value) + ": " : "";
    for (const char* name : {"inference_cycles", "inference_seconds", "inferences_per_second",
                             "estimated_energy_uj", "ram_used_bytes"})
      add_figure(prefix, name, network);
  }
  return format_columns(lines);
}

// The best simulated design that meets all the other constraints.
const Candidate& best_without(const Candidates& candidates, std::size_t constraint) {
  const Candidate* best = &candidates.winner();
  for (const Candidate* other : candidates.simulated()) {
    if (rank_of(*other, constraint).first == 0 && other->costs[0] < best->costs[0]) best = other;
  }
  return *best;
}

std::string format_constraints(const ChipSpace& space, const Candidates& candidates,
                               const std::vector<std::size_t>& unconfirmed) {
  const Candidate& winner = candidates.winner();
  const Objective& objective = space.plan().objectives[0];
  std::string text;
  for (std::size_t i = 0; i < space.constraints().size(); ++i) {
    const Constraint& constraint = space.constraints()[i];
    const Candidate& freer = best_without(candidates, i);
    std::string verdict =
        "It does not bind: no design that was tried gains 0.5% from twice the room.";
    if (constraint.is_equation()) verdict = "It is an equation, and was not loosened.";
    if (std::count(unconfirmed.begin(), unconfirmed.end(), i) != 0)
      verdict = "It binds by the estimate, but no simulation was left to confirm that.";
    if (winner.costs[0] - freer.costs[0] >= kLeastChipGain) {
      const double value = value_of(objective, freer.figures);
      verdict = fmt::format("It binds: with {}, {} is {} ({:+.1f}%).",
                            describe_sides(space, constraint, freer), name_of(objective),
                            format_number(value),
                            100 * (value / value_of(objective, winner.figures) - 1));
    }
    text += fmt::format("  {}: {}. {}\n", constraint.text(),
                        describe_sides(space, constraint, winner), verdict);
  }
  return text;
}

std::string format_front(const ChipSpace& space, const Candidates& candidates) {
  const std::vector<Objective>& objectives = space.plan().objectives;
  Lines lines{{name_of(objectives[0]), name_of(objectives[1])}};
  for (const ChipAxis& axis : space.axes())
    lines[0].push_back(
        boost::erase_first_copy(axis.key, axis.member != nullptr ? "accelerator." : ""));
  double last_cost = INFINITY;
  for (const Candidate* candidate : front_of(candidates.simulated())) {
    const bool is_near = candidate->costs[1] > last_cost - kLeastStepOfFront;
    if (is_near && candidate != &candidates.winner()) continue;
    last_cost = candidate->costs[1];
    std::vector<std::string>& line = lines.emplace_back();
    for (const Objective& objective : objectives)
      line.push_back(format_number(value_of(objective, candidate->figures)));
    for (std::size_t i = 0; i < space.axes().size(); ++i)
      line.push_back(value_at(space, candidate->design, i));
  }
  return format_columns(lines);
}

}  // namespace

std::string summarise_chip(const ChipSpace& space, const Candidates& candidates,
                           const std::vector<std::size_t>& unconfirmed) {
  std::string text = "The Pareto front of the simulated designs, without its smallest steps:\n" +
                     format_front(space, candidates);
  text += fmt::format("\nThe best for {}", name_of(space.plan().objectives[0]));
  if (space.inputs() > 1) text += fmt::format(", with totals over {} inputs", space.inputs());
  text += ":\n" + format_changes(space, *candidates.simulated().front(), candidates.winner());
  if (space.constraints().empty()) return text;
  return text + "\nConstraints:\n" + format_constraints(space, candidates, unconfirmed);
}

std::string describe_nearest(const ChipSpace& space, const Candidate& nearest) {
  std::vector<std::string> unmet;
  for (std::size_t i = 0; i < space.constraints().size(); ++i) {
    if (nearest.shortfalls[i] == 0) continue;
    const Constraint& constraint = space.constraints()[i];
    unmet.push_back(
        fmt::format("{} ({})", constraint.text(), describe_sides(space, constraint, nearest)));
  }
  return fmt::format(
      "no design was found that meets the constraints; the nearest misses {}, with {}",
      fmt::join(unmet, " and "), fmt::join(space.assignments(nearest.design), " "));
}

}  // namespace rvdla::tools
