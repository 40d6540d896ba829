#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/limits.hpp"

namespace rvdla {

// Whether the bytes start with a byte-order mark or have none of the control codes of binary data.
bool looks_like_text(std::string_view bytes);

// Text as UTF-8 with LF line ends, whether it was saved as UTF-8, UTF-16 or Windows-1252.
std::string decode_text(std::string_view bytes, const std::string& path);

std::string read_text_file(const std::string& path, std::string_view what,
                           std::size_t limit = kMaxTextBytes);

// With a question mark for each byte that is not UTF-8.
std::string as_utf8(std::string_view bytes);

std::string_view trim(std::string_view text);

// "; did you mean X?" if one of `known` is close to `typed`, and otherwise nothing.
std::string suggest(std::string_view typed, const std::vector<std::string>& known);

}  // namespace rvdla
