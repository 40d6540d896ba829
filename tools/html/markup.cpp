#include "tools/html/markup.hpp"

#include <algorithm>
#include <cmath>

namespace rvdla::tools {

Html::Html(std::string_view text) {
  for (const char letter : text) {
    const bool special = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    if (special) {
      source += fmt::format("&#{};", int{letter});
    } else {
      source += letter;
    }
  }
}

Table::Table(const std::vector<std::string>& headings) : headings_(headings) {}

void Table::add(const std::vector<Html>& cells) {
  rows_.push_back({{}, cells});
  rows_.back().cells.resize(headings_.size());
}

void Table::add_layer(const std::string& name, const std::vector<Html>& cells) {
  std::vector<Html> all{layer_button(name)};
  all.insert(all.end(), cells.begin(), cells.end());
  add(all);
  rows_.back().attributes = markup(R"( data-layer="{}")", name);
}

Html Table::html() const {
  std::vector<std::pair<std::size_t, const char*>> columns;  // With the class of their cells.
  Html head;
  for (std::size_t i = 0; i < headings_.size(); ++i) {
    const auto is_empty = [i](const Row& row) { return row.cells[i].source.empty(); };
    if (!rows_.empty() && std::all_of(rows_.begin(), rows_.end(), is_empty)) continue;
    std::string heading = headings_[i];
    const bool numeric = !heading.empty() && heading.back() == '#';
    if (numeric) heading.pop_back();
    columns.emplace_back(i, numeric ? "number" : "text");
    head += markup(R"(<th scope="col" class="{}">{}</th>)", columns.back().second, heading);
  }
  Html body;
  for (const Row& row : rows_) {
    Html cells;
    for (const auto& [i, style] : columns)
      cells += markup(R"(<td class="{}">{}</td>)", style, row.cells[i]);
    body += markup("<tr{}>{}</tr>\n", row.attributes, cells);
  }
  return markup(R"(<div class="scroll"><table class="{}"><thead><tr>{}</tr></thead>)"
                "<tbody>\n{}</tbody></table></div>",
                sorts_ ? "sortable" : "", head, body);
}

Html bar(const std::vector<std::pair<const char*, double>>& parts, double whole) {
  Html pieces;
  for (const auto& [colour, size] : parts) {
    const double share = size / whole;
    if (share > 0 && std::isfinite(share))
      pieces += markup(R"(<i class="{}" style="width:{:.2f}%"></i>)", colour, 100 * share);
  }
  return markup(R"(<span class="bar">{}</span>)", pieces);
}

Html card(const Html& value, const Html& label) {
  return markup(R"(<div class="card"><b>{}</b><span>{}</span></div>)", value, label);
}

Html cards(const Html& each_card) { return markup(R"(<div class="cards">{}</div>)", each_card); }

Html warning(const Html& text) { return markup(R"(<p class="warning">{}</p>)", text); }

Html layer_button(const std::string& name) {
  return markup(R"(<button class="layer" data-layer="{0}">{0}</button>)", name);
}

Html section(const Html& title, const Html& body, const Html& note) {
  const Html below = note.source.empty() ? Html() : markup(R"(<p class="note">{}</p>)", note);
  return markup("<section><h2>{}</h2>\n{}{}</section>\n", title, body, below);
}

}  // namespace rvdla::tools
