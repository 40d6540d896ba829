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

std::array<double, 3> mean(const Picture& picture, const std::vector<Share>& rows,
                           const std::vector<Share>& columns) {
  // As separate variables, these stay in registers.
  double red = 0;
  double green = 0;
  double blue = 0;
  for (const Share& y : rows) {
    const std::uint8_t* row = &picture.rgb[3 * y.source * picture.width];
    for (const Share& x : columns) {
      const double weight = y.weight * x.weight;
      red += weight * row[3 * x.source];
      green += weight * row[3 * x.source + 1];
      blue += weight * row[3 * x.source + 2];
    }
  }
  return {red, green, blue};
}

Area centred(const Picture& picture, double width, double height) {
  return {(picture.width - width) / 2, (picture.height - height) / 2, width, height};
}

}  // namespace

const Picture& Scenes::at(std::size_t index) const {
  if (kept->index != index) {
    *kept = {};  // So that only one picture is in memory at a time.
    *kept = {index, get(index)};
  }
  return kept->picture;
}

Area area_around(const Picture& picture, unsigned width, unsigned height) {
  const double scale = std::max(1.0 * picture.width / width, 1.0 * picture.height / height);
  return centred(picture, width * scale, height * scale);
}

Area area_inside(const Picture& picture, unsigned width, unsigned height) {
  const double scale = std::min(1.0 * picture.width / width, 1.0 * picture.height / height);
  return centred(picture, width * scale, height * scale);
}

Picture resample(const Picture& picture, const Area& area, unsigned width, unsigned height) {
  return resample(picture, area, width, height, {0, height});
}

Picture resample(const Picture& picture, const Area& area, unsigned width, unsigned height,
                 Rows rows) {
  const auto down = shares(area.top, area.height, picture.height, height);
  const auto across = shares(area.left, area.width, picture.width, width);
  Picture result{width, rows.count, {}};
  result.rgb.reserve(std::size_t{3} * width * rows.count);
  for (unsigned row = rows.first; row < rows.first + rows.count; ++row) {
    for (const auto& column : across) {
      for (const double level : mean(picture, down[row], column))
        result.rgb.push_back(std::min(255L, std::lround(level)));
    }
  }
  return result;
}

}  // namespace rvdla::camera
