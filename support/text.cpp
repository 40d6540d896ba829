#include "support/text.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding.hpp>
#include <cctype>
#include <numeric>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace rvdla {
namespace {

bool is_utf16(std::string_view bytes) {
  return starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff");
}

const char* encoding_of(std::string_view bytes) {
  if (is_utf16(bytes)) return "UTF-16";
  return as_utf8(bytes) == bytes ? "UTF-8" : "WINDOWS-1252";
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < b.size(); ++i) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[i]));
      const std::size_t best = std::min({row[i] + 1, row[i + 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[i + 1], best);
    }
  }
  return row.back();
}

}  // namespace

bool looks_like_text(std::string_view bytes) {
  if (is_utf16(bytes)) return true;
  return std::none_of(bytes.begin(), bytes.end(),
                      [](unsigned char byte) { return byte < ' ' && std::isspace(byte) == 0; });
}

std::string decode_text(std::string_view bytes, const std::string& path) {
  namespace conv = boost::locale::conv;
  if (starts_with(bytes, "\xef\xbb\xbf")) bytes.remove_prefix(3);
  try {
    std::string text =
        conv::to_utf<char>(bytes.begin(), bytes.end(), encoding_of(bytes), conv::stop);
    if (!looks_like_text(text)) throw conv::conversion_error();
    boost::replace_all(text, "\r\n", "\n");
    std::replace(text.begin(), text.end(), '\r', '\n');
    return text;
  } catch (const conv::conversion_error&) {
    throw InputError("{}: this is not a text file", path);
  }
}

std::string read_text_file(const std::string& path, std::string_view what, std::size_t limit) {
  return decode_text(read_file(path, what, limit), path);
}

std::string as_utf8(std::string_view bytes) {
  std::string text(bytes);
  namespace utf = boost::locale::utf;
  for (auto at = text.begin(); at != text.end();) {
    const auto start = at;
    if (utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()))) continue;
    *start = '?';
    at = start + 1;
  }
  return text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string suggest(std::string_view typed, const std::vector<std::string>& known) {
  std::size_t limit = typed.size() / 3 + 2;
  std::string hint;
  for (const std::string& name : known) {
    if (name.size() + limit <= typed.size()) continue;
    if (const std::size_t distance = edit_distance(typed, name); distance < limit) {
      limit = distance;
      hint = fmt::format("; did you mean {}?", name);
    }
  }
  return hint;
}

}  // namespace rvdla
