#pragma once

#include <cstdint>
#include <vector>

#include "models/camera/picture.hpp"

namespace rvdla::camera {

enum class Encoding : std::uint8_t { Yuyv, Uyvy, Rgb565 };

// The bytes that the sensor sends for a picture, which is fitted whole and centred in its view.
// There are two for each pixel, and `width` is even.
std::vector<std::uint8_t> encode_frame(const Picture& picture, unsigned width, unsigned height,
                                       Encoding encoding);

}  // namespace rvdla::camera
