// Operators that only rearrange elements.

#include <numeric>

#include "compiler/importers/compositions.hpp"
#include "compiler/importers/onnx/families.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

Operand reshape(const OnnxNode& node) {
  const Dims& from = node.dims(0);
  Dims dims = node.required_integers("shape", 1);
  const bool zero_copies = !node.flag("allowzero");
  for (std::size_t i = 0; i < std::min(dims.size(), from.size()); ++i) {
    if (dims[i] == 0 && zero_copies) dims[i] = from[i];
  }
  const auto open = std::find(dims.begin(), dims.end(), -1);
  if (open != dims.end()) {
    *open = 1;
    *open = size_of(node.build, from) / static_cast<std::int64_t>(node.build.count(dims));
  }
  return reshaped(node.build, node.operand(0), dims);
}

Operand flatten(const OnnxNode& node) {
  Builder& build = node.build;
  const Dims& from = node.dims(0);
  const std::int64_t rank = rank_of(from);
  const std::int64_t given = node.integer("axis", 1);
  const std::int64_t split = given == rank ? given : build.axis(given, rank);
  return reshaped(build, node.operand(0),
                  {size_of(build, from, 0, split), size_of(build, from, split, rank)});
}

Operand squeeze(const OnnxNode& node) {
  const Dims& from = node.dims(0);
  std::set<std::int64_t> axes;
  for (const std::int64_t axis : node.integers("axes", 1).value_or(Dims()))
    axes.insert(node.build.axis(axis, rank_of(from)));
  Dims dims;
  for (std::int64_t axis = 0; axis < rank_of(from); ++axis) {
    const bool goes = axes.empty() ? from[axis] == 1 : axes.count(axis) != 0;
    if (!goes) dims.push_back(from[axis]);
  }
  return reshaped(node.build, node.operand(0), dims);
}

Operand unsqueeze(const OnnxNode& node) {
  Dims dims = node.dims(0);
  const Dims given = node.required_integers("axes", 1);
  node.build.count(Dims(dims.size() + given.size(), 1));
  std::set<std::int64_t> axes;
  for (const std::int64_t axis : given)
    axes.insert(node.build.axis(axis, rank_of(dims) + rank_of(given)));
  node.build.require(axes.size() == given.size(), "an axis is named twice");
  for (const std::int64_t axis : axes) dims.insert(dims.begin() + axis, 1);
  return reshaped(node.build, node.operand(0), dims);
}

Operand transpose(const OnnxNode& node) {
  Dims reversed(node.dims(0).size());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  return transposed(node.build, node.operand(0), node.integers("perm").value_or(reversed));
}

Operand concatenate(const OnnxNode& node) {
  std::vector<Operand> parts;
  parts.reserve(node.input_count());
  std::int64_t elements = 0;
  for (std::size_t i = 0; i < node.input_count(); ++i) {
    elements += size_of(node.build, node.dims(i));
    size_of(node.build, {elements});
    parts.push_back(node.operand(i));
  }
  return joined(node.build, parts, node.integer("axis", 1));
}

// Negative bounds count from the end, and all are then brought within the axis.
Positions positions_between(std::int64_t start, std::int64_t end, std::int64_t step,
                            std::int64_t size) {
  if (size == 0) return {0, 1, 0};
  const std::int64_t stride = std::clamp(step, -size, size);
  const std::int64_t first = start < 0 ? start + size : start;
  std::int64_t last = end < 0 ? end + size : end;
  // As in ONNX Runtime, the greatest integer means all the way, in either direction.
  if (step < 0 && end >= INT32_MAX) last = -1;
  const std::int64_t top = step > 0 ? size : size - 1;
  const std::int64_t from = std::clamp<std::int64_t>(first, 0, top);
  const std::int64_t to = std::clamp<std::int64_t>(last, step > 0 ? 0 : -1, top);
  const std::int64_t span = std::max<std::int64_t>(step > 0 ? to - from : from - to, 0);
  return {from, stride, (span + std::abs(stride) - 1) / std::abs(stride)};
}

Operand slice(const OnnxNode& node) {
  const Dims& dims = node.dims(0);
  const Dims starts = node.required_integers("starts", 1);
  const Dims ends = node.required_integers("ends", 2);
  const Dims axes = node.integers("axes", 3).value_or(axes_between(0, rank_of(starts)));
  const Dims steps = node.has(4) ? node.literal(4).integers() : Dims(starts.size(), 1);
  node.build.require(
      ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
      "its starts, ends, axes and steps differ in number");
  std::vector<Positions> by_axis(dims.size());
  for (std::size_t i = 0; i < dims.size(); ++i) by_axis[i].count = dims[i];
  std::set<std::int64_t> seen;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::int64_t axis = node.build.axis(axes[i], rank_of(dims));
    node.build.require(seen.count(axis) == 0, "an axis is named twice");
    node.build.require(steps[i] != 0, "it has a step of 0");
    seen.insert(axis);
    by_axis[axis] = positions_between(starts[i], ends[i], steps[i], dims[axis]);
  }
  return sliced(node.build, node.operand(0), by_axis);
}

// Without sizes, the parts are equal but for a smaller last one.
Operands split(const OnnxNode& node) {
  Builder& build = node.build;
  const std::int64_t axis = build.axis(node.integer("axis", 0), rank_of(node.dims(0)));
  const std::int64_t whole = node.dims(0)[axis];
  const auto count = static_cast<std::int64_t>(node.output_count());
  build.require(node.integer("num_outputs", count) == count, "its num_outputs is not {}", count);
  Dims sizes = node.integers("split", 1).value_or(Dims());
  if (sizes.empty()) {
    sizes.assign(count, (whole + count - 1) / count);
    sizes.back() = whole - sizes[0] * (count - 1);
  }
  build.require(rank_of(sizes) == count, "it has {} sizes for {} outputs", sizes.size(), count);
  Operands parts;
  parts.reserve(sizes.size());
  std::int64_t start = 0;
  for (const std::int64_t size : sizes) {
    build.require(size >= 0 && size <= whole - start, "its parts do not fit an axis of {}", whole);
    parts.push_back(sliced(build, node.operand(0), axis, {start, 1, size}));
    start += size;
  }
  build.require(start == whole, "its parts do not fill an axis of {}", whole);
  return parts;
}

// The padding is one of the model's integers, and the builder takes what that stands for.
Value padded_with(Builder& build, const Value& x, const Dims& before, const Dims& after,
                  double number) {
  const ElementType& type = element_type_of_host(x.host_type);
  const Format held = build.tensor(x).format.value_or(Format::f32());
  if (type.is_real()) return build.pad(x, before, after, static_cast<float>(type.cast(number)));
  if (std::abs(number) > 0x1p24) throw Unsupported("an integer constant is beyond 2^24");
  if (held.has_scale()) number += plain_format(type).zero_point - held.zero_point;
  const float real = static_cast<float>(number) * static_cast<float>(held.step());
  return build.quantised(build.pad(x, before, after, real), held);
}

Value pad(const OnnxNode& node) {
  static const std::map<std::string, Border> kBorders{
      {"edge", Border::Edge}, {"reflect", Border::Reflect}, {"wrap", Border::Wrap}};
  const std::string mode = node.choice("mode", {"constant", "edge", "reflect", "wrap"});
  const Value x = node.value(0);
  const Dims pads = node.required_integers("pads", 1);
  const Dims axes = node.has(3) ? node.literal(3).integers() : axes_between(0, x.rank());
  node.build.require(pads.size() == 2 * axes.size(), "it needs two pads for each of {} dimensions",
                     axes.size());
  Dims before(x.dims.size());
  Dims after(x.dims.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t axis = node.build.axis(axes[i], x.rank());
    before[axis] = pads[i];
    after[axis] = pads[axes.size() + i];
  }
  const double number = node.has(2) ? node.scalar(2) : node.real("value", 0);
  if (mode == "constant") return padded_with(node.build, x, before, after, number);
  return node.build.pad(x, before, after, kBorders.at(mode));
}

template <typename Function>
Value on_image(const OnnxNode& node, Function function) {
  const Value x = node.value(0);
  node.build.require(x.rank() == 4, "it needs 4 dimensions, and has {}", x.rank());
  const Value image = node.build.transpose(x, {0, 2, 3, 1});
  return node.build.transpose(function(image, node.required_integer("blocksize")), {0, 3, 1, 2});
}

Value to_space(const OnnxNode& node) {
  const bool place_first = node.choice("mode", {"DCR", "CRD"}) == "DCR";
  return on_image(node, [&](const Value& image, std::int64_t block) {
    return depth_to_space(node.build, image, block,
                          place_first ? DepthOrder::PlaceFirst : DepthOrder::ChannelFirst);
  });
}

Value to_depth(const OnnxNode& node) {
  return on_image(node, [&node](const Value& image, std::int64_t block) {
    return space_to_depth(node.build, image, block);
  });
}

// Outside training it drops nothing, so its ratio and seed do not matter, and its mask is all true.
Operands dropout(const OnnxNode& node) {
  for (const char* name : {"ratio", "seed", "is_test"}) node.ignore(name);
  node.ignore_input(1);
  const bool trains = node.has(2) && node.scalar(2) != 0;
  if (trains && !(node.has(1) && node.scalar(1) == 0)) throw Unsupported("it is in training mode");
  if (node.output_count() == 1 || node.opset < 10) return node.operand(0);
  return {node.operand(0), filled(node.build, node.dims(0), kBool, 1)};
}

Operand expand(const OnnxNode& node) {
  return expanded(node.build, node.operand(0), node.literal(1).integers());
}

Operand tile(const OnnxNode& node) {
  return tiled(node.build, node.operand(0), node.literal(1).integers());
}

}  // namespace

OnnxFamily moves() {
  return {"moves",
          {
              {"Concat", concatenate},
              {"DepthToSpace", to_space},
              {"Dropout", dropout},
              {"Expand", expand},
              {"Flatten", flatten},
              {"Identity", [](const OnnxNode& node) { return node.operand(0); }},
              {"Pad", pad},
              {"Reshape", reshape},
              {"Slice", slice},
              {"SpaceToDepth", to_depth},
              {"Split", split},
              {"Squeeze", squeeze},
              {"Tile", tile},
              {"Transpose", transpose},
              {"Unsqueeze", unsqueeze},
          }};
}

}  // namespace rvdla::compiler::from_onnx
