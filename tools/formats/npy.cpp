#include <fmt/format.h>

#include <charconv>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "tools/formats/array.hpp"

namespace rvdla::tools {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// The header is a Python dictionary. Returns what follows `'key':`.
std::string_view after_key(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  return colon == std::string_view::npos ? std::string_view() : trim(header.substr(colon + 1));
}

ElementType parse_type(std::string_view text, const std::string& path) {
  const std::string_view name = text.substr(0, text.find(','));
  for (const std::string_view known :
       {"b1", "f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"}) {
    if (name.size() == 5 && name.substr(2, 2) == known) {
      return {known[0], static_cast<unsigned>(known[1] - '0'), name[1] == '>'};
    }
  }
  throw InputError("{}: its elements are {}, but must be floats or integers", path, name);
}

std::optional<std::vector<std::uint64_t>> parse_shape(std::string_view text) {
  if (!starts_with(text, "(")) return std::nullopt;
  std::vector<std::uint64_t> shape;
  for (text.remove_prefix(1); !starts_with(text, ")");) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), shape.emplace_back());
    if (error != std::errc()) return std::nullopt;
    // Python 2 wrote an L after each number.
    text.remove_prefix(std::min(text.find_first_not_of("L, ", end - text.begin()), text.size()));
  }
  return shape;
}

}  // namespace

bool is_npy(std::string_view bytes) { return starts_with(bytes, kMagic); }

Array parse_npy(std::string_view bytes, const std::string& path) {
  const auto damaged = [&path] { return InputError("{}: the .npy header is damaged", path); };
  constexpr std::size_t kLengthAt = 8;
  if (bytes.size() < kLengthAt + 4) throw damaged();
  const int version = static_cast<unsigned char>(bytes[kMagic.size()]);
  const std::size_t start = kLengthAt + (version == 1 ? 2 : 4);
  std::size_t length = 0;
  std::memcpy(&length, &bytes[kLengthAt], start - kLengthAt);
  if (start + length > bytes.size()) throw damaged();
  const std::string_view header = bytes.substr(start, length);
  const auto shape = parse_shape(after_key(header, "shape"));
  if (!shape) throw damaged();

  Array array{*shape, parse_type(after_key(header, "descr"), path),
              starts_with(after_key(header, "fortran_order"), "True"),
              bytes.substr(start + length)};
  if (!array.is_whole()) {
    throw InputError("{}: its {} bytes of data do not make the shape ({}); is it truncated?", path,
                     array.data.size(), fmt::join(array.shape, ", "));
  }
  return array;
}

std::string format_npy(const std::vector<std::uint64_t>& shape, const ElementType& type,
                       std::string_view data) {
  constexpr std::size_t kPreambleBytes = 10;
  constexpr std::size_t kAlignment = 64;
  std::string header =
      fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({}{}), }}", type.kind,
                  type.bytes, fmt::join(shape, ", "), shape.empty() ? "" : ",");
  header.append(kAlignment - 1 - (kPreambleBytes + header.size()) % kAlignment, ' ');
  header += '\n';
  std::string file(kMagic);
  file += {'\1', '\0'};
  file += bytes_of(static_cast<std::uint16_t>(header.size()));
  file += header;
  file += data;
  return file;
}

}  // namespace rvdla::tools
