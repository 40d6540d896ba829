#include "models/camera/frame.hpp"

#include <algorithm>

#include "spec/job.h"

namespace rvdla::camera {
namespace {

void encode_rgb565(const std::uint8_t* rgb, std::uint8_t* out) {
  out[0] = (rgb[0] & 0xf8) | rgb[1] >> 5;
  out[1] = (rgb[1] << 3 & 0xe0) | rgb[2] >> 3;
}

// Two pixels share their colour.
void encode_yuv422(const std::uint8_t* rgb, bool y_second, std::uint8_t* out) {
  const int red = rgb[0] + rgb[3];
  const int green = rgb[1] + rgb[4];
  const int blue = rgb[2] + rgb[5];
  const auto chroma = [](int twice_scaled) {
    return std::clamp(128 + ((twice_scaled + 256) >> 9), 0, 255);
  };
  const int y = y_second ? 1 : 0;
  out[y] = luma(rgb[0], rgb[1], rgb[2]);
  out[1 - y] = chroma(-43 * red - 85 * green + 128 * blue);
  out[2 + y] = luma(rgb[3], rgb[4], rgb[5]);
  out[3 - y] = chroma(128 * red - 107 * green - 21 * blue);
}

}  // namespace

std::vector<std::uint8_t> encode_frame(const Picture& picture, unsigned width, unsigned height,
                                       Encoding encoding) {
  const Area view = area_around(picture, RVDLA_SENSOR_WIDTH, RVDLA_SENSOR_HEIGHT);
  const Picture seen = resample(picture, view, width, height);
  const std::size_t pixels = std::size_t{width} * height;
  std::vector<std::uint8_t> bytes(2 * pixels);
  for (std::size_t i = 0; i < pixels; ++i) {
    if (encoding == Encoding::Rgb565) {
      encode_rgb565(&seen.rgb[3 * i], &bytes[2 * i]);
    } else if (i % 2 == 0) {
      encode_yuv422(&seen.rgb[3 * i], encoding == Encoding::Uyvy, &bytes[2 * i]);
    }
  }
  return bytes;
}

}  // namespace rvdla::camera
