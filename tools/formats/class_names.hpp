#pragma once

#include <string>
#include <vector>

namespace rvdla::tools {

// The file that is looked for beside a network's weights.
inline constexpr const char* kClassNamesFile = "classes.txt";

// Names between commas, semicolons, tabs or lines, if that gives `expected` of them. Otherwise each
// line is one, as in ImageNet's "tench, Tinca tinca". A line that starts with "# " is a comment.
// Names may be quoted as in CSV, or be a list of JSON or Python. `path` is for messages.
std::vector<std::string> parse_class_names(const std::string& text, std::size_t expected,
                                           const std::string& path = "the class names");

}  // namespace rvdla::tools
