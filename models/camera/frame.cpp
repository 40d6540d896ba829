#include "models/camera/frame.hpp"

#include <algorithm>
#include <array>

namespace rvdla::camera {
namespace {

using Rgb = std::array<int, 3>;

Rgb bits_of(std::uint32_t pixel_format) {
  if (pixel_format == RVDLA_PIXEL_FORMAT_RGB444) return {4, 4, 4};
  if (pixel_format == RVDLA_PIXEL_FORMAT_RGB565) return {5, 6, 5};
  return {5, 5, 5};
}

std::uint8_t in_range(int value, const FrameFormat& format) {
  return std::clamp<int>(value, format.least, format.most);
}

void encode_rgb(const std::uint8_t* rgb, const FrameFormat& format, std::uint8_t* out) {
  unsigned word = 0;
  const Rgb bits = bits_of(format.pixel_format);
  for (std::size_t i = 0; i < bits.size(); ++i) {
    const unsigned level = in_range(rgb[i], format) >> (8 - bits[i]);
    word = (word << bits[i]) | level;
  }
  if (format.pixel_format == RVDLA_PIXEL_FORMAT_RGB444 && format.spare_last) word <<= 4;
  out[0] = word >> 8;
  out[1] = word;
}

// Two pixels share their colour.
void encode_422(const std::uint8_t* rgb, const FrameFormat& format, std::uint8_t* out) {
  const int red = rgb[0] + rgb[3];
  const int green = rgb[1] + rgb[4];
  const int blue = rgb[2] + rgb[5];
  const auto chroma = [](int twice_scaled) { return 128 + ((twice_scaled + 256) >> 9); };
  const int y = format.y_second ? 1 : 0;
  const int u = 1 - y + (format.v_first ? 2 : 0);
  const auto send = [&](int first_y, int second_y, int shared_u, int shared_v) {
    out[y] = in_range(first_y, format);
    out[2 + y] = in_range(second_y, format);
    out[u] = in_range(shared_u, format);
    out[u ^ 2] = in_range(shared_v, format);
  };
  if (format.grb422) {
    send(rgb[1], rgb[4], (red + 1) / 2, (blue + 1) / 2);
  } else {
    send(luma(rgb[0], rgb[1], rgb[2]), luma(rgb[3], rgb[4], rgb[5]),
         chroma(-43 * red - 85 * green + 128 * blue), chroma(128 * red - 107 * green - 21 * blue));
  }
}

// White, yellow, cyan, green, magenta, red, blue and black. They may fade to grey downwards.
Picture colour_bars(bool fading) {
  Picture bars{RVDLA_SENSOR_WIDTH, RVDLA_SENSOR_HEIGHT, {}};
  for (unsigned y = 0; y < bars.height; ++y) {
    for (unsigned x = 0; x < bars.width; ++x) {
      const unsigned bar = 8 * x / bars.width;
      const unsigned grey = fading ? y : 0;
      // The bits of a bar's number that take away its red, its green and its blue.
      for (const unsigned absent : {2, 4, 1}) {
        const unsigned level = (bar & absent) != 0 ? 0 : 255;
        bars.rgb.push_back((level * (bars.height - grey) + 128 * grey) / bars.height);
      }
    }
  }
  return bars;
}

const Picture& in_view(const Picture& picture, std::uint32_t pattern) {
  if (pattern == RVDLA_PATTERN_NONE) return picture;
  static const Picture kBars = colour_bars(false);
  static const Picture kFadingBars = colour_bars(true);
  return pattern == RVDLA_PATTERN_FADING_BARS ? kFadingBars : kBars;
}

Picture seen_through_window(const Picture& picture, const FrameFormat& format, Rows rows) {
  const Area view = area_around(picture, RVDLA_SENSOR_WIDTH, RVDLA_SENSOR_HEIGHT);
  const double zoom = view.width / RVDLA_SENSOR_WIDTH;
  const Area& window = format.window;
  const double left = format.mirror ? RVDLA_SENSOR_WIDTH - window.left - window.width : window.left;
  const double top = format.flip ? RVDLA_SENSOR_HEIGHT - window.top - window.height : window.top;
  if (format.flip) rows.first = format.height - rows.first - rows.count;
  Picture upright = resample(
      picture,
      {view.left + zoom * left, view.top + zoom * top, zoom * window.width, zoom * window.height},
      format.width, format.height, rows);
  if (!format.mirror && !format.flip) return upright;
  Picture seen = upright;
  for (std::size_t y = 0; y < seen.height; ++y) {
    const std::size_t from_y = format.flip ? seen.height - 1 - y : y;
    for (std::size_t x = 0; x < seen.width; ++x) {
      const std::size_t from_x = format.mirror ? seen.width - 1 - x : x;
      const std::size_t from = from_y * seen.width + from_x;
      std::copy_n(&upright.rgb[3 * from], 3, &seen.rgb[3 * (y * seen.width + x)]);
    }
  }
  return seen;
}

Rgb decode_pixel(std::uint32_t pixel_format, const std::uint8_t* bytes, std::size_t index) {
  if (pixel_format == RVDLA_PIXEL_FORMAT_GREY) return {bytes[index], bytes[index], bytes[index]};
  if (pixel_format == RVDLA_PIXEL_FORMAT_YUV422) {
    const int y = bytes[2 * index];
    const int u = bytes[index / 2 * 4 + 1] - 128;
    const int v = bytes[index / 2 * 4 + 3] - 128;
    return {y + ((359 * v + 128) >> 8), y - ((88 * u + 183 * v + 128) >> 8),
            y + ((454 * u + 128) >> 8)};
  }
  int word = bytes[2 * index] << 8 | bytes[2 * index + 1];
  Rgb rgb = bits_of(pixel_format);
  for (auto component = rgb.rbegin(); component != rgb.rend(); ++component) {
    const int full = (1 << *component) - 1;
    *component = (word & full) * 255 / full;
    word /= full + 1;
  }
  return rgb;
}

}  // namespace

std::vector<std::uint8_t> encode_frame(const Picture& picture, const FrameFormat& format) {
  return encode_rows(picture, format, {0, format.height});
}

std::vector<std::uint8_t> encode_rows(const Picture& picture, const FrameFormat& format,
                                      Rows rows) {
  const std::size_t pixels = std::size_t{format.width} * rows.count;
  std::vector<std::uint8_t> bytes(2 * pixels);
  if (format.pattern == RVDLA_PATTERN_SHIFTING_ONE) {
    const std::size_t before = std::size_t{2} * format.width * rows.first;
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = 1 << ((before + i) % 8);
    return bytes;
  }
  const Picture seen = seen_through_window(in_view(picture, format.pattern), format, rows);
  for (std::size_t i = 0; i < pixels; ++i) {
    if (format.pixel_format != RVDLA_PIXEL_FORMAT_YUV422) {
      encode_rgb(&seen.rgb[3 * i], format, &bytes[2 * i]);
    } else if (i % 2 == 0) {
      encode_422(&seen.rgb[3 * i], format, &bytes[2 * i]);
    }
  }
  return bytes;
}

Picture decode_frame(const rvdla_frame& frame, const std::uint8_t* bytes) {
  Picture picture{frame.width, frame.height, {}};
  for (std::size_t i = 0; i < std::size_t{frame.width} * frame.height; ++i) {
    for (const int level : decode_pixel(frame.pixel_format, bytes, i))
      picture.rgb.push_back(std::clamp(level, 0, 255));
  }
  return picture;
}

}  // namespace rvdla::camera
