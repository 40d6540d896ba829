#include "tools/formats/picture_file.hpp"

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/foreign.hpp"
#include "support/limits.hpp"

namespace rvdla::tools {
namespace {

constexpr std::string_view kPng = "\x89PNG";
constexpr std::string_view kJpeg = "\xff\xd8\xff";

bool is_bmp(std::string_view bytes) {
  // Two letters are a weak signature, but the size of the second header is a small number.
  constexpr std::size_t kHeaderSizeAt = 14;
  return starts_with(bytes, "BM") && bytes.size() >= kHeaderSizeAt + 4 &&
         record_at<std::uint32_t>(bytes, kHeaderSizeAt) <= 124;
}

}  // namespace

bool is_picture(std::string_view bytes) {
  return starts_with(bytes, kPng) || starts_with(bytes, kJpeg) || is_bmp(bytes) || is_netpbm(bytes);
}

void check_picture_size(std::uint64_t width, std::uint64_t height, const std::string& path) {
  if (width > 0 && height > 0 && width * height <= kMaxPixels) return;
  throw InputError("{}: the picture is {} x {}, but must have from 1 to {} pixels", path, width,
                   height, kMaxPixels);
}

void refuse_picture(const std::string& path, std::string_view cause) {
  throw InputError("{}: cannot read the picture: {}", path, cause);
}

void blend_with_black(std::vector<std::uint8_t>& rgba) {
  std::size_t size = 0;
  for (std::size_t pixel = 0; pixel < rgba.size(); pixel += 4) {
    const int opacity = rgba[pixel + 3];
    for (std::size_t c = 0; c < 3; ++c) rgba[size++] = (rgba[pixel + c] * opacity + 127) / 255;
  }
  rgba.resize(size);
}

camera::Picture decode_picture(std::string_view bytes, const std::string& path) {
  if (starts_with(bytes, kPng)) return decode_png(bytes, path);
  if (starts_with(bytes, kJpeg)) return decode_jpeg(bytes, path);
  if (is_bmp(bytes)) return decode_bmp(bytes, path);
  if (is_netpbm(bytes)) return decode_netpbm(bytes, path);
  if (bytes.empty()) refuse_picture(path, "the file is empty");
  refuse_foreign_format(bytes, path);
  refuse_picture(path, "it is not a PNG, JPEG, BMP, PGM or PPM file");
}

}  // namespace rvdla::tools
