// Objectives, and the Pareto front.

#include <fmt/format.h>

#include <map>

#include "tools/explore/results.hpp"

namespace rvdla::tools {
namespace {

// The points that are on a front together or not at all: one point, or all those of a design.
using Entry = std::vector<PointResult*>;

std::map<Point, Entry> by_design(const SweepPlan& plan, std::vector<PointResult>& results) {
  std::map<Point, Entry> designs;
  for (PointResult& result : results)
    designs[plan.space.on_network(result.point, 0)].push_back(&result);
  return designs;
}

// By network. NaN for one that the design has not run.
std::vector<Figures> figures_by_network(const SweepPlan& plan, const Entry& design) {
  Figures none;
  none.fill(NAN);
  std::vector<Figures> figures(plan.space.networks(), none);
  for (const PointResult* result : design)
    figures[plan.space.place(result->point, 0)] = result->figures;
  return figures;
}

void judge_design(const SweepPlan& plan, const Entry& design) {
  const std::vector<Figures> figures = figures_by_network(plan, design);
  for (PointResult* result : design) {
    if (plan.has_one_front()) {
      for (std::size_t i = 0; i < plan.objectives.size(); ++i)
        result->objectives[i] = value_of(plan.objectives[i], figures);
    }
    const std::string unmet = plan.space.describe_unmet(result->point, figures);
    if (result->status != "ok" || unmet.empty()) continue;
    result->status = "excluded";
    result->message = unmet;
  }
}

bool covers(const SweepPlan& plan, const Entry& a, const Entry& b) {
  for (std::size_t i = 0; i < plan.objectives.size(); ++i) {
    const double gain = a[0]->objectives[i] - b[0]->objectives[i];
    const bool is_no_worse = plan.objectives[i].maximised ? gain >= 0 : gain <= 0;
    if (!is_no_worse) return false;
  }
  return true;
}

void offer(const SweepPlan& plan, const Entry& entry, std::vector<Entry>& front) {
  const auto is_ok = [](const PointResult* result) { return result->status == "ok"; };
  // One that lacks a figure does not even cover itself.
  if (!std::all_of(entry.begin(), entry.end(), is_ok) || !covers(plan, entry, entry)) return;
  const auto covers_it = [&](const Entry& other) { return covers(plan, other, entry); };
  if (std::any_of(front.begin(), front.end(), covers_it)) return;
  const auto is_covered = [&](const Entry& other) { return covers(plan, entry, other); };
  front.erase(std::remove_if(front.begin(), front.end(), is_covered), front.end());
  front.push_back(entry);
}

}  // namespace

double value_of(const Objective& objective, const std::vector<Figures>& figures) {
  std::vector<double> values;
  values.reserve(figures.size());
  for (const Figures& each : figures) values.push_back(each[objective.figure]);
  const Aggregate worst = objective.maximised ? Aggregate::Min : Aggregate::Max;
  return aggregate(objective.over.value_or(worst), values);
}

std::string name_of(const Objective& objective) {
  const std::string_view figure = kFigureNames[objective.figure];
  if (!objective.over) return std::string(figure);
  return fmt::format("{}({})", kAggregateNames[static_cast<std::size_t>(*objective.over)], figure);
}

bool SweepPlan::has_one_front() const {
  return std::any_of(objectives.begin(), objectives.end(),
                     [](const Objective& objective) { return objective.over.has_value(); });
}

bool SweepPlan::spans_networks() const {
  const std::vector<Constraint>& all = space.constraints();
  return has_one_front() || std::any_of(all.begin(), all.end(), [](const Constraint& constraint) {
           return constraint.spans_networks();
         });
}

void mark_front(const SweepPlan& plan, std::vector<PointResult>& results) {
  for (PointResult& result : results) {
    result.on_front = false;
    result.objectives.clear();
    for (const Objective& objective : plan.objectives)
      result.objectives.push_back(result.figures[objective.figure]);
  }
  std::vector<std::vector<Entry>> fronts(plan.space.networks());
  if (plan.spans_networks()) {
    for (const auto& entry : by_design(plan, results)) {
      judge_design(plan, entry.second);
      if (plan.has_one_front()) offer(plan, entry.second, fronts[0]);
    }
  }
  if (!plan.has_one_front()) {
    for (PointResult& result : results)
      offer(plan, {&result}, fronts[plan.space.place(result.point, 0)]);
  }
  for (const std::vector<Entry>& front : fronts) {
    for (const Entry& entry : front) {
      for (PointResult* result : entry) result->on_front = true;
    }
  }
}

}  // namespace rvdla::tools
