#include "tools/explore/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "support/error.hpp"
#include "support/text.hpp"

namespace rvdla::tools {

Figures figures_of(const json::object& run) {
  const auto of = [](const json::value& value) {
    return value.is_number() ? number_of(value) : NAN;
  };
  const json::value& accelerator = field(run, "accelerator");
  const json::value& estimates = field(run, "estimates");
  const json::value& camera = field(run, "camera");
  const json::value& end_to_end = field(run, "end_to_end");
  const double clock_hz = of(field(run, "clock_hz"));
  double saturations = 0;
  for (const json::value& layer : list_of(field(run, "layers")))
    saturations += number_of(field(layer, "saturations"));
  return {of(field(run, "cycles")),
          inference_cycles(run),
          inference_cycles(run) / clock_hz,
          of(field(run, "inputs_per_second")),
          saturations,
          of(field(accelerator, "multipliers")),
          of(field(accelerator, "scratchpad_bytes")),
          of(field(estimates, "dsp_blocks")),
          of(field(estimates, "luts")),
          of(field(estimates, "flip_flops")),
          of(field(estimates, "memory_bytes")),
          of(field(estimates, "energy_uj")),
          of(field(end_to_end, "results")),
          of(field(camera, "frames")),
          of(field(camera, "dropped_frames")),
          of(field(end_to_end, "latency_cycles")),
          of(field(end_to_end, "latency_cycles")) / clock_hz,
          of(field(estimates, "energy_per_result_uj")),
          of(field(run, "inferences_per_second"))};
}

std::size_t figure_index(std::string_view name) {
  return std::find(kFigureNames.begin(), kFigureNames.end(), name) - kFigureNames.begin();
}

void SweepSpace::add_axis(SweepAxis axis) {
  if (__builtin_mul_overflow(size_, axis.choices.size(), &size_))
    throw InputError("the axes make more than 2^64 points");
  for (Point& stride : strides_) stride *= axis.choices.size();
  strides_.push_back(1);
  axes_.push_back(std::move(axis));
}

SweepSpace::Term SweepSpace::parse_term(const std::string& word) const {
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error == std::errc() && *end == '\0') return {Term::kNumber, 0, number};
  std::vector<std::string> names(kFigureNames.begin(), kFigureNames.end());
  for (const SweepAxis& axis : axes_) names.push_back(axis.key);
  const std::size_t index = std::find(names.begin(), names.end(), word) - names.begin();
  if (index == names.size())
    throw InputError("\"{}\" is no number, axis or figure{}", word, suggest(word, names));
  if (index < kFigureNames.size()) return {Term::kFigure, index, 0};
  if (!axes_[index - kFigureNames.size()].choices[0].value.is_number())
    throw InputError("the axis {} has no numbers", word);
  return {Term::kAxis, index - kFigureNames.size(), 0};
}

void SweepSpace::add_constraint(const std::string& text) {
  const std::size_t first = std::min(text.find_first_of("<>=!"), text.size());
  const std::size_t end = std::min(text.find_first_not_of("<>=!", first), text.size());
  Constraint constraint{{}, text.substr(first, end - first), std::string(trim(text)), {}};
  const auto known = {"<", "<=", "==", "!=", ">=", ">"};
  if (std::find(known.begin(), known.end(), constraint.comparison) == known.end())
    throw InputError("a constraint needs one of <, <=, ==, !=, >= and >");
  const std::array sides{text.substr(0, first), text.substr(end)};
  for (const int side : {0, 1}) {
    // With the space, a side that is empty or ends in * has an empty last term, which is refused.
    std::istringstream words(sides[side] + ' ');
    for (std::string word; std::getline(words, word, '*');) {
      const Term term = parse_term(std::string(trim(word)));
      constraint.sides[side].push_back(term);
      if (term.kind == Term::kFigure) constraint.figures.push_back(term.index);
    }
  }
  constraints_.push_back(constraint);
}

double SweepSpace::product_of(const std::vector<Term>& terms, Point point,
                              const Figures* figures) const {
  double product = 1;
  for (const Term& term : terms) {
    switch (term.kind) {
      case Term::kNumber: product *= term.number; break;
      case Term::kAxis: product *= number_of(choice(point, term.index).value); break;
      case Term::kFigure: product *= figures != nullptr ? (*figures)[term.index] : NAN; break;
    }
  }
  return product;
}

bool SweepSpace::meets(const Constraint& constraint, Point point, const Figures* figures) const {
  if (figures == nullptr && !constraint.figures.empty()) return true;
  const double left = product_of(constraint.sides[0], point, figures);
  const double right = product_of(constraint.sides[1], point, figures);
  const std::string& how = constraint.comparison;
  if (left < right) return how[0] == '<' || how == "!=";
  if (left > right) return how[0] == '>' || how == "!=";
  // A figure that the run did not give is neither less, nor greater, nor equal.
  return left == right && how.back() == '=' && how != "!=";
}

bool SweepSpace::allows(Point point, const Figures* figures) const {
  return std::all_of(constraints_.begin(), constraints_.end(), [&](const Constraint& constraint) {
    return meets(constraint, point, figures);
  });
}

std::string SweepSpace::describe_unmet(Point point, const Figures& figures) const {
  std::vector<std::string> causes;
  for (const Constraint& constraint : constraints_) {
    if (meets(constraint, point, &figures)) continue;
    std::string& cause = causes.emplace_back("it does not meet the constraint " + constraint.text);
    for (const std::size_t figure : constraint.figures) {
      if (std::isnan(figures[figure]))
        cause += fmt::format(" (its run gave no {})", kFigureNames[figure]);
    }
  }
  return fmt::to_string(fmt::join(causes, "; "));
}

bool SweepSpace::constrains(std::size_t figure) const {
  return std::any_of(constraints_.begin(), constraints_.end(), [figure](const Constraint& each) {
    return std::count(each.figures.begin(), each.figures.end(), figure) != 0;
  });
}

std::vector<Point> SweepSpace::neighbours(Point point) const {
  std::vector<Point> found;
  for (std::size_t axis = 1; axis < axes_.size(); ++axis) {
    if (place(point, axis) != 0) found.push_back(point - strides_[axis]);
    if (place(point, axis) + 1 != axes_[axis].choices.size())
      found.push_back(point + strides_[axis]);
  }
  return found;
}

std::vector<std::string> SweepSpace::arguments(Point point) const {
  std::vector<std::string> all;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const std::vector<std::string>& more = choice(point, axis).arguments;
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

// No two axes set the same thing, so their order does not count.
std::string SweepSpace::identity(Point point) const {
  std::vector<std::string_view> parts;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis)
    parts.emplace_back(choice(point, axis).identity);
  std::sort(parts.begin(), parts.end());
  std::string text;
  for (const std::string_view part : parts) {
    text += part;
    text += '\n';
  }
  return text;
}

}  // namespace rvdla::tools
