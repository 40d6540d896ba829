#include "tools/formats/class_names.hpp"

#include <algorithm>

#include "support/bytes.hpp"
#include "support/text.hpp"

namespace rvdla::tools {
namespace {

void split(std::string_view text, std::string_view separators, std::vector<std::string>& parts) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const std::string_view part = trim(text.substr(0, end)); !part.empty())
      parts.emplace_back(part);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

}  // namespace

std::vector<std::string> parse_class_names(const std::string& text, std::size_t expected) {
  std::vector<std::string> lines;
  split(text, "\n", lines);
  lines.erase(std::remove_if(lines.begin(), lines.end(),
                             [](const std::string& line) { return starts_with(line, "# "); }),
              lines.end());
  std::vector<std::string> fields;
  for (const std::string& line : lines) split(line, ",;\t", fields);
  return fields.size() == expected ? fields : lines;
}

}  // namespace rvdla::tools
