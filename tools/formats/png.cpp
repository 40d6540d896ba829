#include <png.h>

#include <stdexcept>

#include "tools/formats/picture_file.hpp"

namespace rvdla::tools {
namespace {

struct Decoder {
  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }

  static void fail(png_structp png, const char* cause) {
    refuse_picture(static_cast<Decoder*>(png_get_error_ptr(png))->path, cause);
  }

  static void read(png_structp png, png_bytep data, std::size_t size) {
    std::string_view& rest = static_cast<Decoder*>(png_get_io_ptr(png))->rest;
    if (rest.size() < size) fail(png, "the file is truncated");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(data), size));
  }

  std::string_view rest;
  const std::string& path;
  png_structp png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, const char*) {});
  png_infop info = png_create_info_struct(png);
};

}  // namespace

camera::Picture decode_png(std::string_view bytes, const std::string& path) {
  Decoder decoder{bytes, path};
  if (decoder.info == nullptr) throw std::bad_alloc();
  png_structp png = decoder.png;
  png_set_read_fn(png, &decoder, Decoder::read);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  // Some programs write wrong checksums, or too small a window, for sound pixels.
  png_set_option(png, PNG_MAXIMUM_INFLATE_WINDOW, PNG_OPTION_ON);
  png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
  png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
  // Of the optional chunks, only transparency and EXIF data are read: levels are taken as stored.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT,
                              reinterpret_cast<png_const_bytep>("eXIf"), 1);
  png_read_info(png, decoder.info);
  camera::Picture picture{
      png_get_image_width(png, decoder.info), png_get_image_height(png, decoder.info), {}};
  check_picture_size(picture.width, picture.height, path);

  png_set_expand(png);
  png_set_strip_16(png);
  png_set_gray_to_rgb(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, decoder.info);
  const std::size_t row_bytes = png_get_rowbytes(png, decoder.info);
  picture.rgb.resize(row_bytes * picture.height);
  for (int pass = 0; pass < passes; ++pass) {
    for (std::size_t y = 0; y < picture.height; ++y)
      png_read_row(png, &picture.rgb[y * row_bytes], nullptr);
  }
  png_read_end(png, decoder.info);
  if (png_get_channels(png, decoder.info) == 4) blend_with_black(picture.rgb);

  std::string exif("Exif\0\0", 6);
  png_uint_32 size = 0;
  if (png_bytep data = nullptr; png_get_eXIf_1(png, decoder.info, &size, &data) != 0)
    exif.append(data, data + size);
  return upright(std::move(picture), exif);
}

std::string format_png(const camera::Picture& picture) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = picture.width;
  image.height = picture.height;
  image.format = PNG_FORMAT_RGB;
  std::size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, picture.rgb.data(), 0, nullptr) == 0)
    throw std::runtime_error(std::string("cannot make a PNG file: ") + image.message);
  return file.substr(0, size);
}

}  // namespace rvdla::tools
