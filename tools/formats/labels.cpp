#include "tools/formats/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <map>
#include <sstream>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tools/formats/array.hpp"
#include "tools/formats/picture_file.hpp"

namespace rvdla::tools {
namespace {

using Labels = std::vector<std::uint32_t>;

constexpr std::size_t kMostQuoted = 60;

std::string letters_of(std::string_view name) {
  std::string letters;
  for (const unsigned char letter : name) {
    if (letter > 0x7f || std::isalnum(letter) != 0)
      letters += static_cast<char>(std::tolower(letter));
  }
  return letters;
}

bool is_class(double value, const Classes& classes) {
  return value >= 0 && value < static_cast<double>(classes.count) && value == std::trunc(value);
}

InputError no_class(const std::string& place, double value, const Classes& classes) {
  return InputError("{} is {}, but the network's classes are the whole numbers from 0 to {}", place,
                    value, classes.count - 1);
}

Labels from_one_hot(const Array& array, const Classes& classes, const std::string& path) {
  Labels labels;
  for (std::uint64_t first = 0; first < array.size(); first += classes.count) {
    std::uint64_t zeros = 0;
    std::optional<std::uint32_t> one;
    for (std::uint32_t column = 0; column < classes.count; ++column) {
      const double value = array.at(first + column);
      if (value == 0) ++zeros;
      if (value == 1) one = column;
    }
    if (!one || zeros != classes.count - 1) {
      throw InputError("{}: row {} has a value for each class, so it must be one 1 among 0s", path,
                       labels.size() + 1);
    }
    labels.push_back(*one);
  }
  return labels;
}

Labels from_array(const Array& array, const Classes& classes, const std::string& path) {
  const bool is_list =
      array.size() <= 1 || std::count(array.shape.begin(), array.shape.end(), array.size()) != 0;
  if (!is_list && array.shape.back() == classes.count) return from_one_hot(array, classes, path);
  if (!is_list) {
    throw InputError("{}: its shape is ({}), but labels are a list, or one-hot rows of {}", path,
                     fmt::join(array.shape, ", "), classes.count);
  }
  Labels labels(array.size());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const double value = array.at(i);
    if (!is_class(value, classes))
      throw no_class(fmt::format("{}: label {}", path, i + 1), value, classes);
    labels[i] = static_cast<std::uint32_t>(value);
  }
  return labels;
}

std::optional<double> number_in(std::string_view word) {
  if (starts_with(word, "+")) word.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc() || end != word.end()) return std::nullopt;
  return number;
}

// Without the quotes and brackets of a list.
std::vector<std::string> split_at(const char* separators, const std::string& text) {
  std::vector<std::string> words;
  boost::split(words, text, boost::is_any_of(separators));
  for (std::string& word : words) boost::trim_if(word, boost::is_any_of(" \t\"'[]"));
  words.erase(std::remove(words.begin(), words.end(), ""), words.end());
  return words;
}

class TextReader {
 public:
  TextReader(const Classes& classes, const std::string& path) : classes_(classes), path_(path) {}

  Labels read(const std::string& text) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line); ++line_number_) {
      const std::string_view start = trim(line);
      if (!starts_with(start, "#") && !starts_with(start, "```")) add_line(line);
    }
    // Among names, a word that is none is a mistake. Above numbers, it is their column's heading.
    if (heading_ && (has_names_ || labels_.empty())) throw InputError(*heading_);
    return std::move(labels_);
  }

 private:
  void add_line(const std::string& line) {
    const std::vector<std::string> words = split_at(",; \t", line);
    const auto is_number = [](const std::string& word) { return number_in(word).has_value(); };
    if (std::all_of(words.begin(), words.end(), is_number)) {
      for (const std::string& word : words) add_number(number_in(word).value());
    } else if (!add_name(line)) {
      for (const std::string& name : split_at(",;\t", line)) {
        if (!add_name(name)) refuse_unless_heading(name);
      }
    }
  }

  void add_number(double value) {
    if (!is_class(value, classes_))
      throw no_class(fmt::format("{}:{}: a label", path_, line_number_), value, classes_);
    labels_.push_back(static_cast<std::uint32_t>(value));
  }

  bool add_name(const std::string& name) {
    const auto [entry, is_new] = known_.try_emplace(name);
    if (is_new) entry->second = classes_.named(name);
    const std::optional<std::uint32_t>& label = entry->second;
    if (!label) return false;
    labels_.push_back(*label);
    has_names_ = true;
    return true;
  }

  void refuse_unless_heading(const std::string& word) {
    std::string cause = "the network has no class names; --classes gives it some";
    if (!classes_.names.empty()) cause = "no class has that name" + suggest(word, classes_.names);
    const InputError error("{}:{}: the label \"{}\" is no number, and {}", path_, line_number_,
                           as_utf8(word.substr(0, kMostQuoted)), cause);
    if (heading_ && labels_.empty())
      throw InputError("{}; a table may have only one heading, above its one column",
                       heading_->what());
    if (heading_ && has_names_) throw InputError(*heading_);
    if (!labels_.empty()) throw InputError(error);
    heading_ = error;
  }

  const Classes& classes_;
  const std::string& path_;
  std::size_t line_number_ = 1;
  Labels labels_;
  std::map<std::string, std::optional<std::uint32_t>> known_;
  bool has_names_ = false;
  std::optional<InputError> heading_;  // What is wrong with the first word, if it is no heading.
};

}  // namespace

std::optional<std::uint32_t> Classes::named(std::string_view name) const {
  const auto exact = std::find(names.begin(), names.end(), name);
  if (exact != names.end()) return exact - names.begin();
  const std::string letters = letters_of(name);
  const auto is_alike = [&letters](const std::string& each) { return letters_of(each) == letters; };
  if (letters.empty() || std::count_if(names.begin(), names.end(), is_alike) != 1)
    return std::nullopt;
  return std::find_if(names.begin(), names.end(), is_alike) - names.begin();
}

Labels parse_labels(const std::string& bytes, const Classes& classes, const std::string& path) {
  if (is_npy(bytes)) return from_array(parse_npy(bytes, path), classes, path);
  if (const std::optional<Array> idx = parse_idx(bytes)) {
    if (idx->is_whole()) return from_array(*idx, classes, path);
    throw InputError("{}: its {} bytes of IDX data do not make the shape ({}); is it truncated?",
                     path, idx->data.size(), fmt::join(idx->shape, ", "));
  }
  if (!looks_like_text(bytes)) throw InputError("{}: labels must be .npy, IDX or text", path);
  return TextReader(classes, path).read(decode_text(bytes, path));
}

std::vector<std::string> class_folders(const std::string& path) {
  std::vector<std::string> folders;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(path, ignored)) {
    if (starts_with(entry.path().filename().string(), ".")) continue;
    if (is_picture(start_of_file(entry.path()))) return {};
    if (entry.is_directory(ignored)) folders.push_back(entry.path());
  }
  std::sort(folders.begin(), folders.end());
  return folders;
}

}  // namespace rvdla::tools
