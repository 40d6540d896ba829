// Pooling, resizing, and moves between an image's rows and columns and its other axes.

#include <fmt/format.h>

#include "compiler/importers/compositions.hpp"
#include "compiler/importers/tflite_integers.hpp"
#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

WindowAxes pool_axes(Operator& op) {
  return window_axes(op, op.options.integer("filter_height"), op.options.integer("filter_width"));
}

// One axis of a resize.
struct Resize {
  std::int64_t from;
  std::int64_t to;
  bool align_corners;
  bool half_pixel_centers;

  // With aligned corners, the gaps between pixels are scaled rather than the pixels.
  std::int64_t spare() const { return align_corners && to > 1 ? 1 : 0; }
  float scale() const {
    return static_cast<float>(from - spare()) / static_cast<float>(to - spare());
  }
  std::uint32_t within(std::int64_t place) const {
    return std::clamp<std::int64_t>(place, 0, from - 1);
  }
};

std::array<Resize, 2> resizes_of(Operator& op, const Value& x) {
  op.require_rank(x, 4);
  const Dims sizes = op.integers(1);
  op.build.require(sizes.size() == 2, "it needs a height and a width");
  op.build.count({x.dims[kBatch], sizes[0], sizes[1], x.dims[kChannels]});
  if (std::max(sizes[0], sizes[1]) > kMaxSize)
    throw Unsupported(fmt::format("an image has a side of more than {}", kMaxSize));
  const bool aligned = op.options.flag("align_corners");
  const bool centred = op.options.flag("half_pixel_centers");
  return {{{x.dims[kHeight], sizes[0], aligned, centred},
           {x.dims[kWidth], sizes[1], aligned, centred}}};
}

// Reals and uint8 are placed in single precision.
std::vector<rvdla_blend_place> real_places(const Resize& axis) {
  std::vector<rvdla_blend_place> places(axis.to);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto position = static_cast<float>(i);
    const float at = axis.half_pixel_centers ? std::fma(position + 0.5F, axis.scale(), -0.5F)
                                             : position * axis.scale();
    const std::uint32_t lower = axis.within(std::llround(std::floor(at)));
    const float weight = at - static_cast<float>(lower);
    // It is outside these bounds only at an edge, where both pixels are the same.
    const float fine = std::ldexp(std::clamp(weight, 0.0F, 1.0F), RVDLA_BLEND_FINE_WEIGHT_BITS);
    places[i] = {lower, axis.within(std::llround(std::ceil(at))),
                 static_cast<std::uint32_t>(std::lround(fine)), weight};
  }
  return places;
}

// int8 and int16 are placed in fixed point.
std::vector<rvdla_blend_place> integer_places(const Resize& axis) {
  constexpr std::int64_t kOne = 1 << RVDLA_BLEND_WEIGHT_BITS;
  const std::int64_t gaps = axis.to - axis.spare();
  const std::int64_t scale = (kOne * (axis.from - axis.spare()) + gaps / 2) / gaps;
  const std::int64_t first = axis.half_pixel_centers ? scale / 2 - kOne / 2 : 0;
  std::vector<rvdla_blend_place> places(axis.to);
  for (std::int64_t i = 0; i < axis.to; ++i) {
    const std::int64_t at = std::max<std::int64_t>(first + i * scale, 0);
    places[i] = {axis.within(at / kOne), axis.within((at + kOne - 1) / kOne),
                 static_cast<std::uint32_t>(at % kOne), 0};
  }
  return places;
}

Value taken(Builder& build, const Value& x, std::int64_t along, std::vector<float> indices) {
  const Dims dims{static_cast<std::int64_t>(indices.size())};
  return build.gather(x, build.quantised(build.constant(dims, std::move(indices)), Format::int32()),
                      along);
}

Value blend_reals(Builder& build, const Value& x, std::int64_t along, const Resize& axis) {
  const std::vector<rvdla_blend_place> places = real_places(axis);
  std::array<Value, 2> terms;
  for (const bool is_upper : {false, true}) {
    std::vector<float> indices(places.size());
    std::vector<float> weights(places.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
      indices[i] = static_cast<float>(is_upper ? places[i].upper : places[i].lower);
      weights[i] = is_upper ? places[i].real_weight : 1 - places[i].real_weight;
    }
    Dims dims(x.dims.size(), 1);
    dims[along] = axis.to;
    terms[is_upper] = build.elementwise(RVDLA_KERNEL_ELTWISE_MUL, taken(build, x, along, indices),
                                        build.constant(dims, weights));
  }
  return build.elementwise(RVDLA_KERNEL_ELTWISE_ADD, terms[0], terms[1]);
}

Value nearest(Builder& build, const Value& x, std::int64_t along, const Resize& axis) {
  std::vector<float> indices(axis.to);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const float at = (static_cast<float>(i) + (axis.half_pixel_centers ? 0.5F : 0)) * axis.scale();
    const float whole = axis.align_corners ? std::round(at) : std::floor(at);
    indices[i] = static_cast<float>(axis.within(std::llround(whole)));
  }
  return taken(build, x, along, indices);
}

// What SPACE_TO_BATCH_ND and its inverse share. A sequence counts as an image of one column.
struct Blocks {
  Value image;
  Dims size;
  Dims before;  // The pads or crops, for all four axes.
  Dims after;
  bool is_sequence;
};

Blocks blocks_of(Operator& op) {
  const Value x = op.raw(0);
  const Dims size = op.integers(1);
  const Dims edges = op.integers(2);
  const bool is_sequence = x.rank() == 3;
  op.build.require((is_sequence || x.rank() == 4) && size.size() + 2 == x.dims.size() &&
                       edges.size() == 2 * size.size(),
                   "it needs a block size and two edges for each axis of a sequence or an image");
  op.build.count(size);
  op.build.require(*std::min_element(edges.begin(), edges.end()) >= 0, "an edge is negative");
  if (!is_sequence) return {x, size, {0, edges[0], edges[2], 0}, {0, edges[1], edges[3], 0}, false};
  const Value image = op.build.reshape(x, {x.dims[0], x.dims[1], 1, x.dims[2]});
  return {image, {size[0], 1}, {0, edges[0], 0, 0}, {0, edges[1], 0, 0}, true};
}

Value without_spare_column(Builder& build, const Value& image, const Blocks& blocks) {
  if (!blocks.is_sequence) return image;
  return build.reshape(image, {image.dims[kBatch], image.dims[kHeight], image.dims[kChannels]});
}

}  // namespace

Results pool(Operator& op) {
  const Value x = op.raw_or_real(0);
  if (op.result().is_plain()) throw Unsupported("it pools plain integers");
  return {op.activated(op.build.pooling(x, op.variant, pool_axes(op)))};
}

Results l2_pool(Operator& op) {
  op.require_type(0, Type::FLOAT32);
  const Value squares = op.build.function({RVDLA_FUNCTION_SQUARE, 0, 0}, op.input(0));
  const Value means = op.build.pooling(squares, RVDLA_POOL_AVERAGE, pool_axes(op));
  return {op.activated(op.build.function({RVDLA_FUNCTION_SQRT, 0, 0}, means))};
}

Results local_response(Operator& op) {
  op.require_type(0, Type::FLOAT32);
  const std::int64_t radius = op.options.integer("radius");
  op.build.require(radius >= 0 && radius < kMaxSize / 2, "its radius is out of range");
  Lrn operation;
  operation.size = 2 * radius + 1;
  // The graph's alpha is for the mean of the squares, and TensorFlow Lite's for their sum.
  operation.alpha = static_cast<double>(op.options.real("alpha")) * operation.size;
  operation.beta = op.options.real("beta");
  operation.k = op.options.real("bias");
  return {op.build.lrn(op.input(0), operation)};
}

Results resize_bilinear(Operator& op) {
  Builder& build = op.build;
  // The sizes are an input now, and TensorFlow Lite no longer reads these.
  op.options.ignore({"new_height", "new_width"});
  const Value x = op.raw_or_real(0);
  const auto [rows, columns] = resizes_of(op, x);
  if (op.result().is_plain()) throw Unsupported("it blends plain integers");
  if (!op.is_quantised())
    return {blend_reals(build, blend_reals(build, x, kWidth, columns), kHeight, rows)};

  const bool in_reals = op.result().type == Type::UINT8;
  const auto places = in_reals ? real_places : integer_places;
  const rvdla_bilinear_config config{in_reals ? RVDLA_BLEND_UNSIGNED_REALS : RVDLA_BLEND_INTEGERS};
  const Dims dims{x.dims[kBatch], rows.to, columns.to, x.dims[kChannels]};
  return {build.call({RVDLA_KERNEL_BILINEAR, config},
                     {x, records(build, places(rows)), records(build, places(columns))},
                     {{dims, op.result_format_if_any()}})[0]};
}

Results resize_nearest(Operator& op) {
  const Value x = op.raw(0);
  const auto [rows, columns] = resizes_of(op, x);
  return {nearest(op.build, nearest(op.build, x, kWidth, columns), kHeight, rows)};
}

Results move_depth(Operator& op) {
  const Value x = op.raw(0);
  const std::int64_t block = op.options.integer("block_size");
  if (op.code == Code::DEPTH_TO_SPACE) return {depth_to_space(op.build, x, block)};
  return {space_to_depth(op.build, x, block)};
}

Results space_to_batch(Operator& op) {
  Builder& build = op.build;
  const Blocks blocks = blocks_of(op);
  const Value padded = build.pad(blocks.image, blocks.before, blocks.after, 0.0F);
  const Dims& dims = padded.dims;
  const Dims& size = blocks.size;
  build.require(dims[kHeight] % size[0] == 0 && dims[kWidth] % size[1] == 0,
                "its blocks do not divide the padded input");
  const std::int64_t rows = dims[kHeight] / size[0];
  const std::int64_t columns = dims[kWidth] / size[1];
  const Value cut =
      build.reshape(padded, {dims[kBatch], rows, size[0], columns, size[1], dims[kChannels]});
  const Value moved =
      build.reshape(build.transpose(cut, {2, 4, 0, 1, 3, 5}),
                    {size[0] * size[1] * dims[kBatch], rows, columns, dims[kChannels]});
  return {without_spare_column(build, moved, blocks)};
}

Results batch_to_space(Operator& op) {
  Builder& build = op.build;
  const Blocks blocks = blocks_of(op);
  if (const std::optional<Value> dilated = as_dilated_convolution(op)) return {*dilated};
  const Dims& dims = blocks.image.dims;
  const Dims& size = blocks.size;
  build.require(dims[kBatch] % (size[0] * size[1]) == 0, "its blocks do not divide the batch");
  const std::int64_t batch = dims[kBatch] / (size[0] * size[1]);
  const Value cut = build.reshape(
      blocks.image, {size[0], size[1], batch, dims[kHeight], dims[kWidth], dims[kChannels]});
  const Value whole =
      build.reshape(build.transpose(cut, {2, 3, 0, 4, 1, 5}),
                    {batch, dims[kHeight] * size[0], dims[kWidth] * size[1], dims[kChannels]});
  std::vector<Positions> kept(whole.dims.size());
  for (std::size_t i = 0; i < kept.size(); ++i) {
    kept[i] = {blocks.before[i], 1, whole.dims[i] - blocks.before[i] - blocks.after[i]};
    build.require(kept[i].count > 0, "it crops all of an axis");
  }
  return {without_spare_column(build, build.slice(whole, kept), blocks)};
}

}  // namespace rvdla::compiler::lite
