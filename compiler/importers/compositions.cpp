#include "compiler/importers/compositions.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace rvdla::compiler {
namespace {

void require_blocks(const Builder& build, const Value& image, std::int64_t block) {
  build.require(image.rank() == 4, "it needs 4 dimensions, and has ({})",
                fmt::join(image.dims, ", "));
  build.require(block >= 1 && block <= kMaxSize, "its block size is {}", block);
}

// An array as [outer][1][length][inner], for a kernel that works along some of its axes. Those
// become neighbours in memory, and the others stay where they are.
class Rows {
 public:
  Rows(Builder& build, const Value& x, const Dims& axes) : build_(build), order_(x.order) {
    std::vector<bool> chosen(x.dims.size());
    for (const std::int64_t axis : axes) chosen[build.axis(axis, x.rank())] = true;
    const auto is_chosen = [&chosen](std::int64_t axis) { return chosen[axis]; };
    const auto first = std::find_if(order_.begin(), order_.end(), is_chosen);
    std::stable_partition(first, order_.end(), is_chosen);
    for (auto axis = order_.begin(); axis != order_.end(); ++axis) {
      if (axis < first) {
        dims[0] *= x.dims[*axis];
      } else {
        dims[chosen[*axis] ? 2 : 3] *= x.dims[*axis];
      }
    }
    value = build.reshape(build.transpose(x, order_), dims);
  }

  // A kernel's result, with the array's axes again.
  Value restored(const Value& result, const Dims& by_axis) const {
    Dims in_memory(order_.size());
    Dims back(order_.size());
    for (std::size_t i = 0; i < order_.size(); ++i) {
      in_memory[i] = by_axis[order_[i]];
      back[order_[i]] = static_cast<std::int64_t>(i);
    }
    return build_.transpose(build_.reshape(result, in_memory), back);
  }

  Dims dims{1, 1, 1, 1};
  Value value;

 private:
  Builder& build_;
  Dims order_;
};

}  // namespace

Value depth_to_space(Builder& build, const Value& image, std::int64_t block, DepthOrder order) {
  require_blocks(build, image, block);
  const Dims& dims = image.dims;
  const std::int64_t channels = dims[kChannels] / (block * block);
  build.require(channels * block * block == dims[kChannels],
                "its {} channels do not fill blocks of {} x {}", dims[kChannels], block, block);
  const bool place_first = order == DepthOrder::PlaceFirst;
  Dims split(dims.begin(), dims.end() - 1);
  split.insert(split.end(), {block, block});
  split.insert(place_first ? split.end() : split.end() - 2, channels);
  const Dims axes = place_first ? Dims{0, 1, 3, 2, 4, 5} : Dims{0, 1, 4, 2, 5, 3};
  return build.reshape(build.transpose(build.reshape(image, split), axes),
                       {dims[kBatch], dims[kHeight] * block, dims[kWidth] * block, channels});
}

Value space_to_depth(Builder& build, const Value& image, std::int64_t block) {
  require_blocks(build, image, block);
  const Dims& dims = image.dims;
  build.require(dims[kHeight] % block == 0 && dims[kWidth] % block == 0,
                "an image of {} x {} is not made of blocks of {} x {}", dims[kHeight], dims[kWidth],
                block, block);
  const std::int64_t rows = dims[kHeight] / block;
  const std::int64_t columns = dims[kWidth] / block;
  const Value split =
      build.reshape(image, {dims[kBatch], rows, block, columns, block, dims[kChannels]});
  return build.reshape(build.transpose(split, {0, 1, 3, 2, 4, 5}),
                       {dims[kBatch], rows, columns, block * block * dims[kChannels]});
}

Value log_softmax(Builder& build, const Value& x, std::int64_t along) {
  const Value largest = build.reduce(RVDLA_REDUCTION_MAX, x, {along}, true);
  const Value shifted = build.elementwise(RVDLA_KERNEL_ELTWISE_SUB, x, largest);
  const Value powers = build.function({RVDLA_FUNCTION_EXP, 0, 0}, shifted);
  const Value sum = build.reduce(RVDLA_REDUCTION_SUM, powers, {along}, true);
  return build.elementwise(RVDLA_KERNEL_ELTWISE_SUB, shifted,
                           build.function({RVDLA_FUNCTION_LOG, 0, 0}, sum));
}

// It is one kernel in f32, since the variances of different rows can lie too far apart for 16 bits.
Normalised layer_normalisation(Builder& build, const Value& x, const Dims& axes, float epsilon) {
  build.require(std::isfinite(epsilon) && epsilon >= 0, "its epsilon is {}", epsilon);
  const Rows rows(build, x, axes);
  const Builder::Result statistic{{rows.dims[0], 1, 1, rows.dims[3]}, std::nullopt};
  const std::vector<Value> results =
      build.call({RVDLA_KERNEL_STANDARDISE, rvdla_epsilon_config{epsilon}}, {rows.value},
                 {{rows.dims, std::nullopt}, statistic, statistic});
  Dims reduced = x.dims;
  for (const std::int64_t axis : axes) reduced[build.axis(axis, x.rank())] = 1;
  return {rows.restored(results[0], x.dims), rows.restored(results[1], reduced),
          rows.restored(results[2], reduced)};
}

Value top_positions(Builder& build, std::uint32_t reduction, const Value& x, std::int64_t along,
                    std::int64_t count) {
  Dims dims = x.dims;
  std::int64_t& size = dims[build.axis(along, x.rank())];
  build.require(count >= 1 && count <= size, "it takes {} of {} elements", count, size);
  size = count;
  const Rows rows(build, x, {along});
  const std::vector<Value> results =
      build.call({RVDLA_KERNEL_TOP_K, rvdla_reduce_config{reduction, 0}}, {rows.value},
                 {{{rows.dims[0], 1, count, rows.dims[3]}, Format::int32()}});
  return rows.restored(results[0], dims);
}

}  // namespace rvdla::compiler
