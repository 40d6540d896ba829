// Quantising and dequantising, and the operators whose weights are quantised in blocks.

#include "compiler/importers/onnx/families.hpp"
#include "compiler/importers/onnx/scales.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

Sharing sharing_of(const OnnxNode& node) {
  return {node.integer("axis", 1), node.integer("block_size", 0)};
}

Operand quantise_linear(const OnnxNode& node) {
  node.ignore("saturate");  // It is for floats of 8 bits.
  const std::int64_t precision = node.integer("precision", 0);
  if (precision != 0 && precision != kFloat) throw Unsupported("its precision is not float");
  const std::int64_t stated = node.integer("output_dtype", 0);
  const ElementType& type = element_type(stated != 0 ? stated : std::int64_t{kUint8});
  const Scaling scaling = scaling_of(node, 1, node.dims(0), sharing_of(node), type.number);
  node.build.require(stated == 0 || stated == type_of(scaling.zero_point).number,
                     "its output_dtype is not the type of its zero point");
  return quantised(node.build, node.is_known(0) ? node.literal(0) : node.operand(0), scaling);
}

Operand dequantise_linear(const OnnxNode& node) {
  const Operand& x = node.operand(0);
  const Scaling scaling = scaling_of(node, 1, node.dims(0), sharing_of(node), type_of(x).number);
  const std::int64_t stated = node.integer("output_dtype", 0);
  node.build.require(stated == 0 || element_type(stated).is_real(), "its output_dtype is not real");
  return dequantised(node.build, x, scaling);
}

// Of all the elements and zero.
Value extreme_with_zero(Builder& build, const Value& x, std::uint32_t reduction,
                        std::uint32_t operation) {
  const Value extreme = build.reduce(reduction, x, axes_between(0, x.rank()), false);
  return build.binary(operation, extreme, build.constant({}, {0}));
}

// Each byte holds several numbers, the first in its lowest bits.
Literal unpacked(const OnnxNode& node, std::size_t position, std::int64_t bits, std::int64_t rows) {
  const Literal& bytes = node.literal(position);
  const auto count = static_cast<std::int64_t>(bytes.values.size()) * 8 / bits;
  node.build.require(bytes.type == kUint8 && count % rows == 0, "input {} is not {} rows of bytes",
                     position, rows);
  Literal result{{rows, count / rows}, kUint8, {}};
  result.values.reserve(size_of(node.build, result.dims));
  for (const double byte : bytes.values) {
    for (std::int64_t shift = 0; shift < 8; shift += bits)
      result.values.push_back(static_cast<int>(byte) >> shift & ((1 << bits) - 1));
  }
  return result;
}

// The weights are [N][blocks][bytes of a block], with a scale and a zero point for each block.
Value matmul_n_bits(const OnnxNode& node) {
  Builder& build = node.build;
  node.ignore("accuracy_level");  // The least that a runtime may use, and reals are the most.
  const std::int64_t bits = node.integer("bits", 4);
  if (bits != 2 && bits != 4 && bits != 8)
    throw Unsupported("its weights are not of 2, 4 or 8 bits");
  const Dims dims{node.required_integer("N"), node.required_integer("K")};
  const Sharing sharing{1, node.required_integer("block_size")};
  build.count(dims);
  build.count({sharing.block});
  const std::int64_t blocks = (dims[1] - 1) / sharing.block + 1;
  // Rows are filled up to whole blocks, and to whole bytes.
  const auto first_of = [&](std::size_t position, std::int64_t columns, std::int64_t unit) {
    const Literal all = unpacked(node, position, bits, dims[0]);
    build.require(all.dims[1] == (columns + unit - 1) / unit * unit,
                  "input {} does not suit N, K and block_size", position);
    return sliced(build, all, 1, {0, 1, columns});
  };
  const auto by_block = [&](std::size_t position) {
    return reshaped(build, node.literal(position), {dims[0], blocks});
  };
  Operand zero_points = scalar(1 << (bits - 1));
  if (node.has(3))
    zero_points = type_of(node.operand(3)).is_real() ? by_block(3) : first_of(3, blocks, 8 / bits);
  const Scaling scaling{spread(build, by_block(2), dims, sharing),
                        spread(build, zero_points, dims, sharing)};
  const Value weights =
      value_of(build, reals_from(build, first_of(1, dims[1], sharing.block), scaling));
  const Value x = node.reals(0);
  return build.matmul(x, build.transpose(weights, {1, 0}), node.optional_value(5));
}

Operand gather_block_quantised(const OnnxNode& node) {
  const Operand& table = node.operand(0);
  if (type_of(table).bits != 4 || node.integer("bits", 4) != 4)
    throw Unsupported("its table is not of type int4 or uint4");
  const Sharing sharing{node.integer("quantize_axis", 1), node.integer("block_size", 128)};
  const Scaling scaling = scaling_of(node, 2, dims_of(table), sharing, type_of(table).number);
  return gathered(node.build, reals_from(node.build, table, scaling), node.operand(1),
                  node.integer("gather_axis", 0));
}

}  // namespace

// As in ONNX Runtime, an array of zeros has a scale of 1.
Operands dynamically_quantised(Builder& build, const Value& x) {
  const Value least = extreme_with_zero(build, x, RVDLA_REDUCTION_MIN, RVDLA_BINARY_MIN);
  const Value greatest = extreme_with_zero(build, x, RVDLA_REDUCTION_MAX, RVDLA_BINARY_MAX);
  const Value span = build.binary(RVDLA_BINARY_SUB, greatest, least);
  const Value step = build.binary(RVDLA_BINARY_DIV, span, build.constant({}, {UINT8_MAX}));
  const Value is_flat = build.binary(RVDLA_BINARY_EQUAL, greatest, least);
  const Value scale = build.binary(RVDLA_BINARY_ADD, step, is_flat);
  const Value below = build.binary(RVDLA_BINARY_SUB, build.constant({}, {0}), least);
  const Operand zero_point = quantised(build, below, {scale, scalar(0, kUint8)});
  // The integers stay in int32, which is how their products take them.
  const Value steps = value_of(build, saturated_steps(build, x, {scale, zero_point}));
  return {as_integers(build, steps, kUint8), scale, zero_point};
}

OnnxFamily quantising() {
  using Node = const OnnxNode&;
  return {"quantising",
          {
              {"DequantizeLinear", dequantise_linear},
              {"DynamicQuantizeLinear",
               [](Node node) { return dynamically_quantised(node.build, node.reals(0)); }},
              {"QuantizeLinear", quantise_linear},
              {"com.microsoft.DequantizeLinear", dequantise_linear},
              {"com.microsoft.GatherBlockQuantized", gather_block_quantised},
              {"com.microsoft.MatMulNBits", matmul_n_bits},
              {"com.microsoft.QuantizeLinear", quantise_linear},
          }};
}

}  // namespace rvdla::compiler::from_onnx
