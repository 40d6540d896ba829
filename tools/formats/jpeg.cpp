#include <array>
#include <cstdio>

#include "tools/formats/picture_file.hpp"

// These need <cstdio> first.
#include <jerror.h>
#include <jpeglib.h>

namespace rvdla::tools {
namespace {

void fail(j_common_ptr jpeg) {
  if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
  const std::string& path = *static_cast<const std::string*>(jpeg->client_data);
  if (jpeg->err->msg_code == JWRN_JPEG_EOF) refuse_picture(path, "the file is truncated");
  std::array<char, JMSG_LENGTH_MAX> cause{};
  jpeg->err->format_message(jpeg, cause.data());
  refuse_picture(path, cause.data());
}

// After these warnings, libjpeg would make pixels up.
void check_warning(j_common_ptr jpeg, int /*level*/) {
  for (const int code : {JWRN_JPEG_EOF, JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE, JWRN_MUST_RESYNC,
                         JWRN_BOGUS_PROGRESSION}) {
    if (jpeg->err->msg_code == code) fail(jpeg);
  }
}

}  // namespace

camera::Picture decode_jpeg(std::string_view bytes, const std::string& path) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  errors.error_exit = fail;
  errors.emit_message = check_warning;
  jpeg.client_data = const_cast<std::string*>(&path);
  jpeg_create_decompress(&jpeg);
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(
      &jpeg, jpeg_destroy_decompress);
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&jpeg, TRUE);
  check_picture_size(jpeg.image_width, jpeg.image_height, path);

  if (jpeg.out_color_space != JCS_CMYK) jpeg.out_color_space = JCS_RGB;
  jpeg_start_decompress(&jpeg);
  const std::size_t row_bytes = std::size_t{jpeg.output_width} * jpeg.output_components;
  camera::Picture picture{jpeg.output_width, jpeg.output_height, {}};
  picture.rgb.resize(row_bytes * picture.height);
  while (jpeg.output_scanline < picture.height) {
    std::uint8_t* row = &picture.rgb[jpeg.output_scanline * row_bytes];
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_decompress(&jpeg);
  // CMYK is stored inverted, so it reads as red, green, blue and opacity.
  if (jpeg.out_color_space == JCS_CMYK) blend_with_black(picture.rgb);
  return upright(std::move(picture), bytes);
}

}  // namespace rvdla::tools
