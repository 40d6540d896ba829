#include "tools/explore/space.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "support/text.hpp"

namespace rvdla::tools {

Figures figures_of(const json::object& run) {
  const auto of = [](const json::value& value) {
    return value.is_number() ? number_of(value) : NAN;
  };
  const json::value& accelerator = field(run, "accelerator");
  const json::value& estimates = field(run, "estimates");
  double saturations = 0;
  for (const json::value& layer : list_of(field(run, "layers")))
    saturations += number_of(field(layer, "saturations"));
  return {of(field(run, "cycles")),
          inference_cycles(run),
          inference_cycles(run) / of(field(run, "clock_hz")),
          of(field(run, "inputs_per_second")),
          saturations,
          of(field(accelerator, "multipliers")),
          of(field(accelerator, "scratchpad_bytes")),
          of(field(estimates, "dsp_blocks")),
          of(field(estimates, "luts")),
          of(field(estimates, "flip_flops")),
          of(field(estimates, "memory_bytes")),
          of(field(estimates, "energy_uj"))};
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
  Constraint constraint{{}, text.substr(first, end - first)};
  const auto known = {"<", "<=", "==", "!=", ">=", ">"};
  if (std::find(known.begin(), known.end(), constraint.comparison) == known.end())
    throw InputError("a constraint needs one of <, <=, ==, !=, >= and >");
  for (const int side : {0, 1}) {
    std::istringstream words((side == 0 ? text.substr(0, first) : text.substr(end)) + ' ');
    for (std::string word; std::getline(words, word, '*');)
      constraint.sides[side].push_back(parse_term(std::string(trim(word))));
  }
  constraints_.push_back(constraint);
}

bool SweepSpace::allows(Point point, const Figures* figures) const {
  return std::all_of(constraints_.begin(), constraints_.end(), [&](const Constraint& constraint) {
    std::array<double, 2> products{1, 1};
    for (const int side : {0, 1}) {
      for (const Term& term : constraint.sides[side]) {
        if (term.kind == Term::kFigure && figures == nullptr) return true;
        products[side] *= term.kind == Term::kFigure ? (*figures)[term.index]
                          : term.kind == Term::kAxis ? number_of(choice(point, term.index).value)
                                                     : term.number;
      }
    }
    const auto [left, right] = products;
    const std::string& how = constraint.comparison;
    if (how == "!=") return left != right;
    return (how[0] == '<' && left < right) || (how[0] == '>' && left > right) ||
           (how.back() == '=' && left == right);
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
  for (const std::string_view part : parts) (text += part) += '\n';
  return text;
}

}  // namespace rvdla::tools
