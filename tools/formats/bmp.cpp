// Windows and OS/2 bitmaps that are not compressed.

#include <array>
#include <cstring>

#include "tools/formats/picture_file.hpp"

namespace rvdla::tools {
namespace {

constexpr std::size_t kHeaderAt = 14;
constexpr std::uint32_t kBitFields = 3;  // The compression that is none, but states masks.

// The bits under the mask, repeated to fill a byte. With no mask, the level is full.
std::uint8_t level_of(std::uint32_t pixel, std::uint32_t mask) {
  if (mask == 0) return 255;
  const int bits = __builtin_popcount(mask);
  std::uint64_t level = std::uint64_t{pixel & mask} >> __builtin_ctz(mask) << 8 >> bits;
  for (int filled = bits; filled < 8; filled *= 2) level |= level >> filled;
  return level;
}

}  // namespace

camera::Picture decode_bmp(std::string_view bytes, const std::string& path) {
  const auto field = [&](std::size_t at, std::size_t size) {
    if (at + size > bytes.size()) refuse_picture(path, "the file is truncated");
    std::uint32_t value = 0;
    std::memcpy(&value, &bytes[at], size);
    return value;
  };
  const std::size_t pixels_at = field(10, 4);
  const std::size_t header_bytes = field(kHeaderAt, 4);
  const bool is_os2 = header_bytes == 12;
  const std::size_t side_bytes = is_os2 ? 2 : 4;
  const std::size_t colour_bytes = is_os2 ? 3 : 4;
  // A negative height says that the top row comes first.
  const std::int64_t height = static_cast<std::int32_t>(field(18 + side_bytes, side_bytes));
  camera::Picture picture{field(18, side_bytes), static_cast<unsigned>(std::abs(height)), {}};
  check_picture_size(picture.width, picture.height, path);
  const std::size_t bits = field(20 + 2 * side_bytes, 2);
  const std::uint32_t compression = is_os2 ? 0 : field(30, 4);
  if (compression != 0 && compression != kBitFields)
    refuse_picture(path, "it is a compressed BMP file; convert it to PNG");
  if (bits != 1 && bits != 4 && bits != 8 && bits != 16 && bits != 24 && bits != 32)
    refuse_picture(path, "a BMP file has 1, 4, 8, 16, 24 or 32 bits a pixel");

  std::array<std::uint32_t, 4> masks{0xff0000, 0xff00, 0xff, 0};  // Red, green, blue and opacity.
  if (bits == 16) masks = {0x7c00, 0x3e0, 0x1f, 0};
  if (bits == 32) masks[3] = 0xff000000;
  if (compression == kBitFields)
    masks = {field(54, 4), field(58, 4), field(62, 4), header_bytes >= 56 ? field(66, 4) : 0};

  const std::size_t row_bytes = (picture.width * bits + 31) / 32 * 4;
  bool has_opacity = compression == kBitFields;
  for (std::size_t y = 0; y < picture.height; ++y) {
    const std::size_t row = pixels_at + row_bytes * (height < 0 ? y : picture.height - 1 - y);
    for (std::size_t bit = 0; bit < picture.width * bits; bit += bits) {
      std::uint32_t pixel = field(row + bit / 8, (bits + 7) / 8);
      if (bits <= 8) {
        const std::size_t index = pixel >> (8 - bits - bit % 8) & ((1U << bits) - 1);
        const std::size_t colour_at = kHeaderAt + header_bytes + index * colour_bytes;
        if (colour_at >= pixels_at) refuse_picture(path, "a pixel is outside its palette");
        pixel = field(colour_at, 3);
      }
      for (const std::uint32_t mask : masks) picture.rgb.push_back(level_of(pixel, mask));
      has_opacity |= picture.rgb.back() != 0;
    }
  }
  // Most programs leave a fourth byte at zero, and do not mean that all is transparent.
  for (std::size_t i = 3; !has_opacity && i < picture.rgb.size(); i += 4) picture.rgb[i] = 255;
  blend_with_black(picture.rgb);
  return picture;
}

}  // namespace rvdla::tools
