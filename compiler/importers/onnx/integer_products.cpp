// Convolutions and products that give their int32 sums, as in dynamically quantised models. The
// accelerator only gives sums that it has scaled, by factors that are fixed when compiling, so
// these run on the core.

#include <fmt/format.h>

#include "compiler/importers/onnx/families.hpp"
#include "compiler/importers/onnx/layers.hpp"
#include "compiler/importers/onnx/scales.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

// Integers, and a zero point that broadcasts against them.
struct Offset {
  Operand integers;
  Operand zero_point;
};

Offset offset_of(const OnnxNode& node, const Operand& integers, std::size_t zero_point,
                 std::int64_t axis) {
  Offset result{integers, scalar(0, kInt32)};
  if (node.has(zero_point))
    result.zero_point = spread(node.build, node.operand(zero_point), dims_of(integers), {axis, 0});
  node.build.require(!type_of(integers).is_real() && !type_of(result.zero_point).is_real(),
                     "it needs integers");
  node.build.count(dims_of(integers));
  return result;
}

Operand centred(Builder& build, const Offset& x) {
  return combined(build, RVDLA_BINARY_SUB, converted(build, x.integers, kInt32), x.zero_point);
}

// The image is centred. The weights are [output][ky][kx][input], and their zero points go by
// output.
Value integer_sums(Builder& build, const Value& image, const Offset& weights,
                   const WindowAxes& axes) {
  const Dims& dims = dims_of(weights.integers);
  build.require(image.dims[kChannels] % dims[kChannels] == 0 &&
                    dims[0] % (image.dims[kChannels] / dims[kChannels]) == 0 &&
                    dims[kHeight] == axes[0].kernel && dims[kWidth] == axes[1].kernel,
                "its weights do not suit its kernel and input");
  if (image.dims[kHeight] > kMaxSize || image.dims[kWidth] > kMaxSize)
    throw Unsupported(fmt::format("an image has a side of more than {}", kMaxSize));
  const ElementType& type = type_of(weights.integers);
  Value filters;
  Operand zero_points = scalar(0, kInt32);
  if (std::holds_alternative<Literal>(weights.integers) && type.bits <= 8) {
    // They stay bytes, and the kernel takes their zero points off.
    filters = value_of(build, weights.integers);
    zero_points = combined(build, RVDLA_BINARY_ADD, scalar(plain_format(type).zero_point, kInt32),
                           weights.zero_point);
  } else {
    filters = int32_of(build, centred(build, weights));
  }
  const dla::Axis y = build.axis_of(image.dims[kHeight], axes[0]);
  const dla::Axis x = build.axis_of(image.dims[kWidth], axes[1]);
  const Value zeros = int32_of(build, expanded(build, zero_points, {dims[0], 1, 1, 1}));
  const Dims result{image.dims[kBatch], y.outputs(), x.outputs(), dims[0]};
  const Value sums = build.call({RVDLA_KERNEL_INTEGER_CONV2D, dla::window_of(y, x)},
                                {image, filters, zeros}, {{result, Format::int32()}})[0];
  return as_integers(build, sums, kInt32);
}

Value conv_integer(const OnnxNode& node) {
  Builder& build = node.build;
  const Value x = int32_of(build, centred(build, offset_of(node, node.operand(0), 2, 1)));
  const Value image = channels_last(build, x);
  const Dims& dims = node.dims(1);
  build.require(dims.size() == x.dims.size(), "its input and weights differ in rank");
  build.require(dims[1] * groups_of(node) == x.dims[1], "its weights do not suit its groups");
  const Operand planes = reshaped(build, node.operand(1),
                                  {dims[0], dims[1], x.rank() == 4 ? dims[2] : 1, dims.back()});
  const Offset weights = offset_of(node, transposed(build, planes, {0, 2, 3, 1}), 3, 0);
  const WindowAxes axes = last_two(window_of(node, x.dims, {dims.begin() + 2, dims.end()}));
  return channels_first(build, integer_sums(build, image, weights, axes), x.rank());
}

// `a` is centred, and `b` is one matrix.
Value times_matrix(Builder& build, const Operand& a, const Offset& b) {
  const std::int64_t terms = dims_of(b.integers)[0];
  const std::int64_t columns = dims_of(b.integers)[1];
  Dims dims = dims_of(a);
  build.require(!dims.empty() && dims.back() == terms, "({}) cannot be multiplied by ({}, {})",
                fmt::join(dims, ", "), terms, columns);
  const std::int64_t rows = size_of(build, dims, 0, rank_of(dims) - 1);
  const Offset weights{
      reshaped(build, transposed(build, b.integers, {1, 0}), {columns, 1, 1, terms}),
      reshaped(build, b.zero_point, {size_of(build, dims_of(b.zero_point)), 1, 1, 1})};
  const Value pixels = int32_of(build, reshaped(build, a, {1, 1, rows, terms}));
  dims.back() = columns;
  return build.reshape(integer_sums(build, pixels, weights, {}), dims);
}

Operand integer_matmul(Builder& build, const Offset& a, const Offset& b) {
  const Operand left = centred(build, a);
  const Dims& first = dims_of(left);
  const Dims& second = dims_of(b.integers);
  if (second.size() == 2) return times_matrix(build, left, b);
  if (first.size() < 2 || second.size() < 2) throw Unsupported("it multiplies a vector");
  const Dims batch =
      broadcast_dims(build, {first.begin(), first.end() - 2}, {second.begin(), second.end() - 2});
  const auto with_matrix = [](Dims dims, std::int64_t rows, std::int64_t columns) {
    dims.insert(dims.end(), {rows, columns});
    return dims;
  };
  const std::int64_t count = size_of(build, batch);
  if (count > static_cast<std::int64_t>(kMaxNodes))
    throw Unsupported("it has too many matrices for a layer each");
  const auto stacked = [&](const Operand& x) {
    const std::int64_t rows = dims_of(x).rbegin()[1];
    const std::int64_t columns = dims_of(x).back();
    return reshaped(build, expanded(build, x, with_matrix(batch, rows, columns)),
                    {count, rows, columns});
  };
  const Operand lefts = stacked(left);
  const Operand rights = stacked(b.integers);
  std::vector<Operand> products;
  products.reserve(count);
  for (std::int64_t i = 0; i < count; ++i) {
    const Offset matrix{gathered(build, rights, scalar(i, kInt64), 0), b.zero_point};
    products.emplace_back(times_matrix(build, sliced(build, lefts, 0, {i, 1, 1}), matrix));
  }
  return reshaped(build, joined(build, products, 0),
                  with_matrix(batch, first.rbegin()[1], second.back()));
}

Operand matmul_integer(const OnnxNode& node) {
  const Offset a = offset_of(node, node.operand(0), 2, -2);
  return integer_matmul(node.build, a, offset_of(node, node.operand(1), 3, -1));
}

Operand in_reals(const OnnxNode& node, const Operand& sums, const Operand& first_scale,
                 std::size_t second_scale, std::size_t bias) {
  Builder& build = node.build;
  const Operand scale = combined(build, RVDLA_BINARY_MUL, first_scale, node.operand(second_scale));
  const Operand result = combined(build, RVDLA_BINARY_MUL, converted(build, sums, kFloat), scale);
  return node.has(bias) ? combined(build, RVDLA_BINARY_ADD, result, node.operand(bias)) : result;
}

Operand matmul_integer_to_float(const OnnxNode& node) {
  const Offset a = offset_of(node, node.operand(0), 4, -2);
  const Operand sums = integer_matmul(node.build, a, offset_of(node, node.operand(1), 5, -1));
  return in_reals(node, sums, spread(node.build, node.operand(2), node.dims(0), {-2, 0}), 3, 6);
}

Operand dynamic_matmul(const OnnxNode& node) {
  const Operands a = dynamically_quantised(node.build, node.reals(0));
  const Offset b = offset_of(node, node.operand(1), 3, -1);
  return in_reals(node, integer_matmul(node.build, {a[0], a[2]}, b), a[1], 2, 4);
}

}  // namespace

OnnxFamily integer_products() {
  return {"integer products",
          {
              {"ConvInteger", conv_integer},
              {"MatMulInteger", matmul_integer},
              {"com.microsoft.DynamicQuantizeMatMul", dynamic_matmul},
              {"com.microsoft.MatMulIntegerToFloat", matmul_integer_to_float},
          }};
}

}  // namespace rvdla::compiler::from_onnx
