#pragma once

#include <string>
#include <string_view>

#include "models/camera/picture.hpp"

namespace rvdla::tools {

// By its first bytes: PNG, JPEG, BMP, PGM or PPM.
bool is_picture(std::string_view bytes);

// What is transparent becomes black, like the rest of the camera's view.
camera::Picture decode_picture(std::string_view bytes, const std::string& path);

std::string format_png(const camera::Picture& picture);

// For the decoders.
void check_picture_size(std::uint64_t width, std::uint64_t height, const std::string& path);
[[noreturn]] void refuse_picture(const std::string& path, std::string_view cause);
// Makes pixels of red, green, blue and opacity into pixels of the first three.
void blend_with_black(std::vector<std::uint8_t>& rgba);
// As it is to be seen, by the EXIF data of a JPEG file or by those data alone.
camera::Picture upright(camera::Picture stored, std::string_view exif);
bool is_netpbm(std::string_view bytes);
camera::Picture decode_png(std::string_view bytes, const std::string& path);
camera::Picture decode_jpeg(std::string_view bytes, const std::string& path);
camera::Picture decode_bmp(std::string_view bytes, const std::string& path);
camera::Picture decode_netpbm(std::string_view bytes, const std::string& path);

}  // namespace rvdla::tools
