// PGM and PPM, as text (P2, P3) or binary (P5, P6).

#include <algorithm>
#include <cctype>
#include <charconv>

#include "tools/formats/picture_file.hpp"

namespace rvdla::tools {
namespace {

class Scanner {
 public:
  Scanner(std::string_view bytes, const std::string& path) : rest_(bytes), path_(path) {}

  std::uint32_t number() {
    skip_to(rest_.find_first_not_of(kSpace));
    while (!rest_.empty() && rest_[0] == '#')
      skip_to(rest_.find_first_not_of(kSpace, rest_.find('\n')));
    require(!rest_.empty(), "the file is truncated");
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    require(error == std::errc(), "it has something else where a number should be");
    rest_.remove_prefix(end - rest_.begin());
    return value;
  }

  // Big-endian.
  std::uint32_t binary(unsigned bytes) {
    require(rest_.size() >= bytes, "the file is truncated");
    std::uint32_t value = 0;
    for (const unsigned char byte : rest_.substr(0, bytes)) value = value << 8 | byte;
    rest_.remove_prefix(bytes);
    return value;
  }

  // One white-space character ends the header, but a header written on Windows has two.
  void end_header(std::uint64_t data_bytes) {
    if (rest_.size() == data_bytes + 2 && rest_.substr(0, 2) == "\r\n") rest_.remove_prefix(1);
    binary(1);
  }

  void require(bool condition, std::string_view cause) const {
    if (!condition) refuse_picture(path_, cause);
  }

 private:
  static constexpr const char* kSpace = " \t\n\v\f\r";

  void skip_to(std::size_t at) { rest_.remove_prefix(std::min(at, rest_.size())); }

  std::string_view rest_;
  const std::string& path_;
};

}  // namespace

bool is_netpbm(std::string_view bytes) {
  return bytes.size() > 3 && bytes[0] == 'P' &&
         std::string_view("2356").find(bytes[1]) != std::string_view::npos &&
         std::isspace(bytes[2] & 0xff) != 0;
}

camera::Picture decode_netpbm(std::string_view bytes, const std::string& path) {
  const bool is_text = bytes[1] < '5';
  const unsigned channels = bytes[1] == '3' || bytes[1] == '6' ? 3 : 1;
  Scanner scanner(bytes.substr(2), path);
  camera::Picture picture;
  picture.width = scanner.number();
  picture.height = scanner.number();
  check_picture_size(picture.width, picture.height, path);
  const std::uint32_t largest = scanner.number();
  scanner.require(largest >= 1 && largest <= 0xffff, "its largest value must be from 1 to 65535");

  const std::uint64_t samples = std::uint64_t{picture.width} * picture.height * channels;
  const unsigned sample_bytes = largest > 0xff ? 2 : 1;
  scanner.end_header(samples * sample_bytes);
  for (std::uint64_t i = 0; i < samples; ++i) {
    const std::uint32_t value = is_text ? scanner.number() : scanner.binary(sample_bytes);
    scanner.require(value <= largest, "a pixel is above its stated largest value");
    picture.rgb.insert(picture.rgb.end(), 3 / channels, (value * 255 + largest / 2) / largest);
  }
  return picture;
}

}  // namespace rvdla::tools
