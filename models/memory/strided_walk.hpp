#pragma once

#include <algorithm>
#include <cstdint>

#include "models/memory/master.hpp"

namespace rvdla::memory {

struct Extent {
  std::uint32_t run_bytes = 0;
  std::uint32_t rows = 0;
  std::uint32_t planes = 0;

  bool empty() const { return run_bytes == 0 || rows == 0 || planes == 0; }
};

struct Layout {
  Address start = 0;
  std::uint32_t row_stride = 0;
  std::uint32_t plane_stride = 0;
};

// The address generator of one side of a transfer. Addresses wrap at 32 bits.
class StridedWalk {
 public:
  StridedWalk() = default;
  StridedWalk(const Extent& extent, const Layout& layout) : extent_(extent), layout_(layout) {}

  bool started() const { return (byte_ | row_ | plane_) != 0; }
  bool done() const { return extent_.empty() || plane_ == extent_.planes; }
  std::uint32_t left_in_run() const { return extent_.run_bytes - byte_; }

  Address address() const {
    return layout_.start + plane_ * layout_.plane_stride + row_ * layout_.row_stride + byte_;
  }

  Bytes left() const {
    const Wide runs = Wide{extent_.planes - plane_} * extent_.rows - row_;
    return saturate(runs * extent_.run_bytes - byte_);
  }

  Span span() const {
    return {layout_.start,
            saturate(Wide{extent_.planes - 1} * layout_.plane_stride +
                     Wide{extent_.rows - 1} * layout_.row_stride + extent_.run_bytes)};
  }

  // By at most left_in_run().
  void advance(std::uint32_t bytes) {
    byte_ += bytes;
    if (byte_ < extent_.run_bytes) return;
    byte_ = 0;
    if (++row_ < extent_.rows) return;
    row_ = 0;
    ++plane_;
  }

 private:
  using Wide = __uint128_t;

  // Far beyond any memory, yet safe to add to.
  static Bytes saturate(Wide bytes) { return static_cast<Bytes>(std::min(bytes, Wide{1} << 48)); }

  Extent extent_;
  Layout layout_;
  std::uint32_t byte_ = 0;
  std::uint32_t row_ = 0;
  std::uint32_t plane_ = 0;
};

}  // namespace rvdla::memory
