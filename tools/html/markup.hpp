#pragma once

// The pieces of a page. All that is not Html is text, and is escaped on its way in.

#include <fmt/format.h>

#include <string>
#include <vector>

#include "tools/report/units.hpp"

namespace rvdla::tools {

struct Html {
  Html() = default;
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}

  Html& operator+=(const Html& more) {
    source += more.source;
    return *this;
  }

  std::string source;
};

// `pattern` is markup, and its arguments are numbers, text or Html.
template <typename... Args>
Html markup(std::string_view pattern, const Args&... args) {
  [[maybe_unused]] const auto safe = [](const auto& argument) {
    if constexpr (std::is_arithmetic_v<std::decay_t<decltype(argument)>>) {
      return argument;
    } else {
      return Html(argument).source;
    }
  };
  Html html;
  html.source = fmt::format(fmt::runtime(pattern), safe(args)...);
  return html;
}

class Table {
 public:
  // A heading that ends in # is of a column of numbers.
  explicit Table(const std::vector<std::string>& headings);

  void add(const std::vector<Html>& cells);
  Html html() const;

 private:
  std::vector<const char*> classes_;
  Html head_;
  Html body_;
};

// Parts of a bar whose full width stands for `whole`, each with the class of its colour.
Html bar(const std::vector<std::pair<const char*, double>>& parts, double whole);
// A headline figure.
Html card(const Html& value, const Html& label);
Html section(const Html& title, const Html& body, const Html& note = {});
std::string page(const Html& title, const Html& body);

}  // namespace rvdla::tools
