#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace rvdla::camera {

struct Picture {
  unsigned width = 0;
  unsigned height = 0;
  std::vector<std::uint8_t> rgb;  // [y][x][3]
};

// What the camera is shown. Pictures are made when they are needed.
struct Scenes {
  std::size_t count = 0;
  std::function<Picture(std::size_t index)> get;
  double per_second = 0;  // 0: each stays until it has been captured.

  // As `get`, but the picture is kept, also for copies of this, until another is asked for.
  const Picture& at(std::size_t index) const;

  struct Kept {
    std::optional<std::size_t> index;
    Picture picture;
  };
  std::shared_ptr<Kept> kept = std::make_shared<Kept>();
};

// A rectangle in a picture's pixels. It may reach beyond the picture, where all is black.
struct Area {
  double left;
  double top;
  double width;
  double height;
};

// The smallest centred area of the given proportions that holds the whole picture.
Area area_around(const Picture& picture, unsigned width, unsigned height);
// The largest that lies inside it.
Area area_inside(const Picture& picture, unsigned width, unsigned height);

// Each new pixel is the mean of the part of `area` that it covers.
Picture resample(const Picture& picture, const Area& area, unsigned width, unsigned height);

struct Rows {
  unsigned first;
  unsigned count;
};

// Only those rows of it.
Picture resample(const Picture& picture, const Area& area, unsigned width, unsigned height,
                 Rows rows);

// ITU-R BT.601, over the full range of 0 to 255.
constexpr int luma(int red, int green, int blue) {
  return (77 * red + 150 * green + 29 * blue + 128) >> 8;
}

}  // namespace rvdla::camera
