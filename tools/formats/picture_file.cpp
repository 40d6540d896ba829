#include "tools/formats/picture_file.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <memory>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/foreign.hpp"
#include "support/limits.hpp"

namespace rvdla::tools {
namespace {

bool is_bmp(std::string_view bytes) {
  // Two letters are a weak signature, but the size of the second header is a small number.
  constexpr std::size_t kHeaderSizeAt = 14;
  return starts_with(bytes, "BM") && bytes.size() >= kHeaderSizeAt + 4 &&
         record_at<std::uint32_t>(bytes, kHeaderSizeAt) <= 124;
}

// stb_image reads zeros past the end of a BMP or JPEG file, and calls that a picture. It asks for
// more only when it needs a byte, so a read that finds none means that the file is cut short.
struct Source {
  static int read(void* user, char* data, int size) {
    auto& source = *static_cast<Source*>(user);
    const std::size_t count = source.rest.copy(data, size);
    source.rest.remove_prefix(count);
    source.overrun |= count == 0 && size > 0;
    return static_cast<int>(count);
  }
  static void skip(void* user, int count) {
    std::string_view& rest = static_cast<Source*>(user)->rest;
    rest.remove_prefix(std::min<std::size_t>(count, rest.size()));
  }
  static int at_end(void* user) { return static_cast<Source*>(user)->rest.empty() ? 1 : 0; }

  std::string_view rest;
  bool overrun = false;
};

// stb_image would allocate whatever length a chunk states, and it passes over EXIF data. Returns
// false if a chunk is cut short.
bool walk_png(std::string_view bytes, const std::string& path, std::string& exif) {
  constexpr std::size_t kSignature = 8;
  constexpr std::size_t kLengthAndType = 8;
  const auto word = [bytes](std::size_t at) {
    return __builtin_bswap32(record_at<std::uint32_t>(bytes, at));
  };
  for (std::size_t data = kSignature + kLengthAndType; data <= bytes.size();) {
    const std::size_t length = word(data - 8);
    const std::string_view type = bytes.substr(data - 4, 4);
    if (type == "IEND") return true;
    if (length > bytes.size() - data) return false;
    if (type == "IHDR" && length >= 8) check_picture_size(word(data), word(data + 4), path);
    if (type == "eXIf") exif = std::string("Exif\0\0", 6).append(bytes.substr(data, length));
    data += length + sizeof(std::uint32_t) + kLengthAndType;
  }
  return false;
}

}  // namespace

bool is_picture(std::string_view bytes) {
  return starts_with(bytes, "\x89PNG") || starts_with(bytes, "\xff\xd8\xff") || is_bmp(bytes) ||
         is_netpbm(bytes);
}

void check_picture_size(std::uint64_t width, std::uint64_t height, const std::string& path) {
  if (width > 0 && height > 0 && width * height <= kMaxPixels) return;
  throw InputError("{}: the picture is {} x {}, but must have from 1 to {} pixels", path, width,
                   height, kMaxPixels);
}

camera::Picture decode_picture(std::string_view bytes, const std::string& path) {
  const auto unreadable = [&path](std::string_view cause) {
    return InputError("{}: cannot read the picture: {}", path, cause);
  };
  if (bytes.empty()) throw unreadable("the file is empty");
  refuse_foreign_format(bytes, path);
  if (!is_picture(bytes)) throw unreadable("it is not a PNG, JPEG, BMP, PGM or PPM file");
  if (is_netpbm(bytes)) return decode_netpbm(bytes, path);

  constexpr stbi_io_callbacks kCallbacks{Source::read, Source::skip, Source::at_end};
  constexpr int kRgba = 4;
  int width = 0;
  int height = 0;
  Source header{bytes};
  const bool is_png = starts_with(bytes, "\x89PNG");
  std::string png_exif;
  if (is_png) {
    if (!walk_png(bytes, path, png_exif)) throw unreadable("the file is truncated");
  } else if (stbi_info_from_callbacks(&kCallbacks, &header, &width, &height, nullptr) != 0) {
    // The height of a top-down BMP is negative.
    check_picture_size(width, std::abs(std::int64_t{height}), path);
  }
  Source source{bytes};
  std::unique_ptr<stbi_uc, void (*)(void*)> rgba(
      stbi_load_from_callbacks(&kCallbacks, &source, &width, &height, nullptr, kRgba),
      stbi_image_free);
  if (source.overrun) throw unreadable("the file is truncated");
  if (!rgba)
    throw unreadable(fmt::format("it is damaged or unsupported ({})", stbi_failure_reason()));

  camera::Picture picture{static_cast<unsigned>(width), static_cast<unsigned>(height), {}};
  const std::size_t pixels = std::size_t{picture.width} * picture.height;
  picture.rgb.reserve(3 * pixels);
  for (const stbi_uc* pixel = rgba.get(); pixel != rgba.get() + kRgba * pixels; pixel += kRgba) {
    for (int c = 0; c < 3; ++c) picture.rgb.push_back((pixel[c] * pixel[3] + 127) / 255);
  }
  rgba.reset();
  return upright(std::move(picture), is_png ? png_exif : bytes);
}

std::string format_png(const camera::Picture& picture) {
  std::string png;
  const auto append = [](void* text, void* data, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
  };
  if (stbi_write_png_to_func(append, &png, static_cast<int>(picture.width),
                             static_cast<int>(picture.height), 3, picture.rgb.data(), 0) == 0)
    throw std::bad_alloc();
  return png;
}

}  // namespace rvdla::tools
