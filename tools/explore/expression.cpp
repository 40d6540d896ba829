#include "tools/explore/expression.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "support/error.hpp"
#include "support/text.hpp"

namespace rvdla::tools {
namespace {

// It also limits how deeply the parser recurses.
constexpr std::size_t kMaxLength = 1000;

bool is_in_name(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
}

class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, const ResolveName& resolve)
      : rest_(trim(text)), resolve_(resolve) {}

  Expression whole() {
    Expression result = sum();
    if (!rest_.empty()) throw expected("+, -, * or /");
    return result;
  }

 private:
  InputError expected(std::string_view what) const {
    if (rest_.empty()) return InputError("{} is missing at the end", what);
    return InputError("{} is missing before \"{}\"", what, rest_);
  }

  void skip(std::size_t letters) { rest_ = trim(rest_.substr(letters)); }

  // Takes the next letter if it is one of these.
  std::optional<char> take(std::string_view letters) {
    if (rest_.empty() || letters.find(rest_[0]) == std::string_view::npos) return std::nullopt;
    const char letter = rest_[0];
    skip(1);
    return letter;
  }

  static Expression joined(Expression left, char operation, Expression right) {
    Expression result;
    result.operation = operation;
    result.operands.push_back(std::move(left));
    result.operands.push_back(std::move(right));
    return result;
  }

  Expression sum() {
    Expression result = product();
    while (const std::optional<char> sign = take("+-"))
      result = joined(std::move(result), *sign, product());
    return result;
  }

  Expression product() {
    Expression result = factor();
    while (const std::optional<char> sign = take("*/"))
      result = joined(std::move(result), *sign, factor());
    return result;
  }

  Expression factor() {
    if (take("-")) return joined({}, '-', factor());
    if (take("(")) return until_closed();
    const std::string word(rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), is_in_name));
    if (word.empty()) throw expected("a number, an axis or a figure");
    Expression result;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), result.term.number);
    if (error == std::errc() && (end == rest_.end() || !is_in_name(*end))) {
      skip(end - rest_.begin());
      return result;
    }
    skip(word.size());
    if (take("(")) return call(word);
    result.term = resolve_(word);
    return result;
  }

  Expression until_closed() {
    Expression inside = sum();
    if (!take(")")) throw expected("a )");
    return inside;
  }

  Expression call(const std::string& name) {
    const auto found = std::find(kAggregateNames.begin(), kAggregateNames.end(), name);
    if (found == kAggregateNames.end())
      throw InputError("there is no function {}; there are sum, mean, min and max", name);
    if (in_call_) throw InputError("{} is inside another function over the networks", name);
    in_call_ = true;
    Expression result;
    result.over = static_cast<Aggregate>(found - kAggregateNames.begin());
    result.operands.push_back(until_closed());
    in_call_ = false;
    return result;
  }

  std::string_view rest_;
  const ResolveName& resolve_;
  bool in_call_ = false;
};

}  // namespace

double aggregate(Aggregate how, const std::vector<double>& values) {
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  if (how == Aggregate::Sum || std::isnan(sum)) return sum;
  if (how == Aggregate::Mean) return sum / static_cast<double>(values.size());
  if (how == Aggregate::Min) return *std::min_element(values.begin(), values.end());
  return *std::max_element(values.begin(), values.end());
}

double Expression::value(const Valuation& design, std::size_t network) const {
  if (operands.empty()) {
    if (term.kind == Term::kAxis) return design.axis(term.index);
    if (term.kind == Term::kFigure) return design.figure(term.index, network);
    return term.number;
  }
  if (over) {
    std::vector<double> values(design.networks);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = operands[0].value(design, i);
    return aggregate(*over, values);
  }
  const double left = operands[0].value(design, network);
  const double right = operands[1].value(design, network);
  switch (operation) {
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    default: return left / right;
  }
}

Expression parse_expression(const std::string& text, const ResolveName& resolve) {
  if (text.size() > kMaxLength)
    throw InputError("an expression can have at most {} characters", kMaxLength);
  return ExpressionParser(text, resolve).whole();
}

Constraint::Constraint(const std::string& text, const ResolveName& resolve) : text_(trim(text)) {
  const std::size_t first = std::min(text.find_first_of("<>=!"), text.size());
  const std::size_t end = std::min(text.find_first_not_of("<>=!", first), text.size());
  comparison_ = text.substr(first, end - first);
  const auto known = {"<", "<=", "==", "!=", ">=", ">"};
  if (std::find(known.begin(), known.end(), comparison_) == known.end())
    throw InputError("a constraint needs one of <, <=, ==, !=, >= and >");
  if (text.find_first_of("<>=!", end) != std::string::npos)
    throw InputError("a constraint has one comparison; give each as a constraint of its own");
  sides_ = {parse_expression(text.substr(0, first), resolve),
            parse_expression(text.substr(end), resolve)};
  for (const Expression& side : sides_) note_terms(side);
}

void Constraint::note_terms(const Expression& expression) {
  if (expression.over) spans_networks_ = true;
  for (const Expression& operand : expression.operands) note_terms(operand);
  if (!expression.operands.empty()) return;
  terms_.push_back(expression.term);
  if (expression.term.kind == Term::kFigure) figures_.push_back(expression.term.index);
}

std::array<double, 2> Constraint::sides(const Valuation& design, std::size_t network) const {
  return {sides_[0].value(design, network), sides_[1].value(design, network)};
}

double Constraint::shortfall(const Valuation& design, std::size_t network) const {
  constexpr double kLeast = 1e-12;
  constexpr double kMost = 100;
  const auto [left, right] = sides(design, network);
  // A figure that the run did not give is neither less, nor greater, nor equal.
  bool is_met = left == right && comparison_.back() == '=' && comparison_ != "!=";
  if (left < right) is_met = comparison_[0] == '<' || comparison_ == "!=";
  if (left > right) is_met = comparison_[0] == '>' || comparison_ == "!=";
  if (is_met) return 0;
  if (!std::isfinite(left - right)) return kMost;
  double smaller = std::min(std::abs(left), std::abs(right));
  if (smaller == 0) smaller = 1;
  return std::max(std::log1p(std::abs(left - right) / smaller), kLeast);
}

}  // namespace rvdla::tools
