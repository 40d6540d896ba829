#pragma once

// The arithmetic of constraints: numbers and names, + - * /, parentheses, and functions that go
// over all the networks of a design.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace rvdla::tools {

enum class Aggregate : std::uint8_t { Sum, Mean, Min, Max };
inline constexpr std::array<std::string_view, 4> kAggregateNames{"sum", "mean", "min", "max"};

// NaN if any of the values is.
double aggregate(Aggregate how, const std::vector<double>& values);

struct Term {
  enum Kind : std::uint8_t { kNumber, kAxis, kFigure } kind = kNumber;
  std::size_t index = 0;
  double number = 0;
};

// Says what a name stands for, or throws an InputError.
using ResolveName = std::function<Term(const std::string&)>;

// A design, as an expression sees it.
struct Valuation {
  std::function<double(std::size_t axis)> axis;
  std::function<double(std::size_t figure, std::size_t network)> figure;
  std::size_t networks = 1;
};

struct Expression {
  // With no operands it is the term. With `over`, it has one. Otherwise it has two.
  Term term;
  std::optional<Aggregate> over;
  char operation = '+';
  std::vector<Expression> operands;

  double value(const Valuation& design, std::size_t network) const;
};

Expression parse_expression(const std::string& text, const ResolveName& resolve);

// Two expressions, with a comparison between them.
class Constraint {
 public:
  Constraint(const std::string& text, const ResolveName& resolve);

  const std::string& text() const { return text_; }
  bool is_equation() const { return comparison_ == "==" || comparison_ == "!="; }
  bool spans_networks() const { return spans_networks_; }
  const std::vector<Term>& terms() const { return terms_; }
  // Those among its terms.
  const std::vector<std::size_t>& figures() const { return figures_; }

  std::array<double, 2> sides(const Valuation& design, std::size_t network) const;
  // 0 if it is met. Otherwise above 0: for positive sides, the logarithm of their ratio.
  double shortfall(const Valuation& design, std::size_t network) const;

 private:
  void note_terms(const Expression& expression);

  std::string text_;
  std::string comparison_;
  std::array<Expression, 2> sides_;
  std::vector<Term> terms_;
  std::vector<std::size_t> figures_;
  bool spans_networks_ = false;
};

}  // namespace rvdla::tools
