#pragma once

#include <cstdint>
#include <vector>

#include "models/camera/picture.hpp"
#include "spec/camera.h"

namespace rvdla::camera {

// What the sensor makes of its view.
struct FrameFormat {
  Area window{};  // In the view's pixels, of which there are 640 x 480.
  unsigned width = 0;
  unsigned height = 0;
  std::uint32_t pixel_format = RVDLA_PIXEL_FORMAT_YUV422;
  bool y_second = false;
  bool v_first = false;
  bool spare_last = false;  // RGB444
  bool mirror = false;
  bool flip = false;
  std::uint32_t pattern = RVDLA_PATTERN_NONE;
  std::uint8_t least = 0;  // The range of each component.
  std::uint8_t most = 255;
  bool grb422 = false;  // As YUV422, but with green, red and blue in the places of Y, U and V.
};

// The bytes that the sensor sends for a picture, which is fitted whole and centred in its view.
// There are two for each pixel, and the width is even.
std::vector<std::uint8_t> encode_frame(const Picture& picture, const FrameFormat& format);
// Only those of some rows.
std::vector<std::uint8_t> encode_rows(const Picture& picture, const FrameFormat& format, Rows rows);

// The picture in a frame that firmware has captured.
Picture decode_frame(const rvdla_frame& frame, const std::uint8_t* bytes);

}  // namespace rvdla::camera
