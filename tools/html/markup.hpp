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
  // A row that is marked while its layer is chosen. The layer's name leads `cells`.
  void add_layer(const std::string& name, const std::vector<Html>& cells);
  // Lets the reader sort the rows. Each column of numbers must be in a single unit.
  void allow_sorting() { sorts_ = true; }

  // A column that is empty in every row is left out.
  Html html() const;

 private:
  struct Row {
    Html attributes;
    std::vector<Html> cells;
  };

  std::vector<std::string> headings_;
  std::vector<Row> rows_;
  bool sorts_ = false;
};

// Parts of a bar whose full width stands for `whole`, each with the class of its colour.
Html bar(const std::vector<std::pair<const char*, double>>& parts, double whole);
// A headline figure.
Html card(const Html& value, const Html& label);
Html cards(const Html& each_card);
Html warning(const Html& text);
// A button that chooses a layer, in every table and chart.
Html layer_button(const std::string& name);
Html section(const Html& title, const Html& body, const Html& note = {});
// With the styles, and the scripts that draw the charts. It needs no other file.
std::string page(const Html& title, const Html& body);

}  // namespace rvdla::tools
