#pragma once

#include <string>
#include <vector>

namespace rvdla::tools {

// Names between commas, semicolons, tabs or lines, if that gives `expected` of them. Otherwise each
// line is one, as in ImageNet's "tench, Tinca tinca". A line that starts with "# " is a comment.
std::vector<std::string> parse_class_names(const std::string& text, std::size_t expected);

}  // namespace rvdla::tools
