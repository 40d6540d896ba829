#include "tools/formats/class_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <optional>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace rvdla::tools {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view kSeparators = ",;\t";

// Without comments, and without the fences of text that was pasted from Markdown.
std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (text = trim(text); !text.empty(); text = trim(text)) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!starts_with(line, "# ") && !starts_with(line, "```")) lines.push_back(trim(line));
    text.remove_prefix(line.size());
  }
  return lines;
}

// Takes a field in quotes off the front of `line`. As in CSV, a doubled quote stands for one. A
// quote that does not enclose the whole field, as in 'tis or "Big" Ben, is part of the name.
std::optional<std::string> take_quoted(std::string_view& line) {
  const char quote = line[0];
  if (quote != '"' && quote != '\'') return std::nullopt;
  std::string field;
  for (std::size_t at = 1; at < line.size(); ++at) {
    if (line[at] == quote && line.substr(at + 1, 1) != line.substr(0, 1)) {
      const std::size_t next = std::min(line.find_first_not_of(' ', at + 1), line.size());
      if (next < line.size() && kSeparators.find(line[next]) == std::string_view::npos) break;
      line.remove_prefix(next);
      return field;
    }
    field += line[at];
    if (line[at] == quote) ++at;
  }
  return std::nullopt;
}

// Adds the line's fields, and the name that it is if taken whole.
void add_line(std::string_view line, Names& fields, Names& lines) {
  Names own;
  bool has_quotes = false;
  for (std::string_view rest = line; !rest.empty();) {
    std::optional<std::string> field = take_quoted(rest);
    has_quotes |= field.has_value();
    const std::size_t end = std::min(rest.find_first_of(kSeparators), rest.size());
    if (!field) field = trim(rest.substr(0, end));
    if (!field->empty()) own.push_back(*field);
    rest = trim(rest.substr(std::min(end + 1, rest.size())));
  }
  if (own.empty()) return;
  fields.insert(fields.end(), own.begin(), own.end());
  lines.push_back(has_quotes ? fmt::to_string(fmt::join(own, ", ")) : std::string(line));
}

Names parse_json(std::string_view text, const std::string& path) {
  boost::json::error_code error;
  boost::json::parse_options options;
  options.allow_trailing_commas = true;
  const boost::json::value list = boost::json::parse(text, error, {}, options);
  const auto is_string = [](const boost::json::value& item) { return item.is_string(); };
  if (!list.is_array() || !std::all_of(list.as_array().begin(), list.as_array().end(), is_string))
    throw InputError(R"({}: class names in JSON must be one list, such as ["cat", "dog"])", path);
  Names names;
  for (const boost::json::value& item : list.as_array()) names.emplace_back(item.as_string());
  return names;
}

}  // namespace

Names parse_class_names(const std::string& text, std::size_t expected, const std::string& path) {
  const std::string without_comments = fmt::to_string(fmt::join(lines_of(text), "\n"));
  std::string_view list = without_comments;
  if (starts_with(list, "[") || starts_with(list, "{")) {
    // A first name such as [background] is neither JSON nor Python.
    const std::string_view inside = trim(list.substr(1));
    if (inside.find_first_of("\"[{") == 0) return parse_json(list, path);
    if (starts_with(inside, "'") && inside.back() == ']')
      list = inside.substr(0, inside.size() - 1);
  }
  Names fields;
  Names lines;
  for (const std::string_view line : lines_of(list)) add_line(line, fields, lines);
  return fields.size() == expected ? fields : lines;
}

}  // namespace rvdla::tools
