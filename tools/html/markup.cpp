#include "tools/html/markup.hpp"

#include "support/text.hpp"

namespace rvdla::tools {
namespace {

constexpr const char* kStyle =
#include "tools/report.css.inc"
    ;

}  // namespace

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

Table::Table(const std::vector<std::string>& headings) {
  for (const std::string& heading : headings) {
    const bool numeric = !heading.empty() && heading.back() == '#';
    classes_.push_back(numeric ? "number" : "text");
    head_ += markup(R"(<th class="{}">{}</th>)", classes_.back(),
                    heading.substr(0, heading.size() - numeric));
  }
}

void Table::add(const std::vector<Html>& cells) {
  Html row;
  for (std::size_t i = 0; i < cells.size(); ++i)
    row += markup(R"(<td class="{}">{}</td>)", classes_.at(i), cells[i]);
  body_ += markup("<tr>{}</tr>\n", row);
}

Html Table::html() const {
  return markup(
      "<div class=\"scroll\"><table><thead><tr>{}</tr></thead><tbody>\n{}</tbody></table></div>",
      head_, body_);
}

Html bar(const std::vector<std::pair<const char*, double>>& parts, double whole) {
  Html pieces;
  for (const auto& [colour, size] : parts)
    pieces += markup(R"(<i class="{}" style="width:{:.2f}%"></i>)", colour,
                     100 * size / std::max(whole, 1e-30));
  return markup(R"(<span class="bar">{}</span>)", pieces);
}

Html card(const Html& value, const Html& label) {
  return markup(R"(<div class="card"><b>{}</b><span>{}</span></div>)", value, label);
}

Html section(const Html& title, const Html& body, const Html& note) {
  return markup("<section><h2>{}</h2>\n{}<p class=\"note\">{}</p></section>\n", title, body, note);
}

std::string page(const Html& title, const Html& body) {
  return as_utf8(fmt::format(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>rvdla: {0}</title><style>{1}</style></head>
<body><h1>{0}</h1>
{2}</body></html>
)",
      title.source, kStyle, body.source));
}

}  // namespace rvdla::tools
