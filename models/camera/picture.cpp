#include "models/camera/picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace rvdla::camera {
namespace {

struct Share {
  std::size_t source;
  double weight;
};

// For each new pixel along an axis, the old pixels that it covers.
std::vector<std::vector<Share>> shares(double start, double length, unsigned old_size,
                                       unsigned new_size) {
  const double step = length / new_size;
  std::vector<std::vector<Share>> result(new_size);
  for (unsigned i = 0; i < new_size; ++i) {
    const double from = std::max(0.0, start + i * step);
    const double to = std::min<double>(old_size, start + (i + 1) * step);
    for (auto source = static_cast<unsigned>(from); source < to; ++source) {
      const double covered = std::min(to, source + 1.0) - std::max<double>(from, source);
      result[i].push_back({source, covered / step});
    }
  }
  return result;
}

Area centred(const Picture& picture, double width, double height) {
  return {(picture.width - width) / 2, (picture.height - height) / 2, width, height};
}

}  // namespace

Area area_around(const Picture& picture, unsigned width, unsigned height) {
  const double scale = std::max(1.0 * picture.width / width, 1.0 * picture.height / height);
  return centred(picture, width * scale, height * scale);
}

Area area_inside(const Picture& picture, unsigned width, unsigned height) {
  const double scale = std::min(1.0 * picture.width / width, 1.0 * picture.height / height);
  return centred(picture, width * scale, height * scale);
}

Picture resample(const Picture& picture, const Area& area, unsigned width, unsigned height) {
  const auto rows = shares(area.top, area.height, picture.height, height);
  const auto columns = shares(area.left, area.width, picture.width, width);
  Picture result{width, height, {}};
  result.rgb.reserve(std::size_t{3} * width * height);
  for (const auto& row : rows) {
    for (const auto& column : columns) {
      std::array<double, 3> sums{};
      for (const Share& y : row) {
        for (const Share& x : column) {
          const std::uint8_t* pixel = &picture.rgb[3 * (y.source * picture.width + x.source)];
          for (std::size_t c = 0; c < 3; ++c) sums[c] += y.weight * x.weight * pixel[c];
        }
      }
      for (const double sum : sums) result.rgb.push_back(std::min(255L, std::lround(sum)));
    }
  }
  return result;
}

}  // namespace rvdla::camera
