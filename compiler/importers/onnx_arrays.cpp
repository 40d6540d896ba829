// ONNX's operators that make, rearrange or quantise arrays. On literals they give literals, which
// is how exporters work out shapes.

#include <fmt/format.h>

#include <numeric>

#include "compiler/importers/onnx_node.hpp"

namespace rvdla::compiler {
namespace {

using Proto = onnx::TensorProto;

std::int64_t rank_of(const Dims& dims) { return static_cast<std::int64_t>(dims.size()); }

Literal integer_vector(const Dims& values) {
  return {{rank_of(values)}, Proto::INT64, {values.begin(), values.end()}};
}

Dims required(const OnnxNode& node, std::string_view name, std::size_t position) {
  const std::optional<Dims> values = node.integers(name, position);
  node.build.require(values.has_value(), "it has no {}", name);
  return values.value();
}

Operand reshaped(const OnnxNode& node, const Dims& dims) {
  if (!node.is_literal(0)) return node.build.reshape(node.value(0), dims);
  Literal result = node.literal(0);
  node.build.require(node.build.count(dims) == result.values.size(),
                     "{} values cannot have the shape ({})", result.values.size(),
                     fmt::join(dims, ", "));
  result.dims = dims;
  return result;
}

Operand reshape(const OnnxNode& node) {
  const Dims& from = node.dims(0);
  Dims dims = required(node, "shape", 1);
  for (std::size_t i = 0; i < std::min(dims.size(), from.size()); ++i) {
    if (dims[i] == 0 && node.integer("allowzero", 0) == 0) dims[i] = from[i];
  }
  if (const auto open = std::find(dims.begin(), dims.end(), -1); open != dims.end()) {
    *open = 1;
    *open = static_cast<std::int64_t>(node.build.count(from) / node.build.count(dims));
  }
  return reshaped(node, dims);
}

Operand flatten(const OnnxNode& node) {
  const Dims& from = node.dims(0);
  const std::int64_t given = node.integer("axis", 1);
  const auto split =
      from.begin() + (given == rank_of(from) ? given : node.build.axis(given, rank_of(from)));
  return reshaped(node, {static_cast<std::int64_t>(node.build.count({from.begin(), split})),
                         static_cast<std::int64_t>(node.build.count({split, from.end()}))});
}

Operand squeeze(const OnnxNode& node) {
  Dims dims = node.dims(0);
  const std::optional<Dims> axes = node.integers("axes", 1);
  for (const std::int64_t axis : axes.value_or(Dims()))
    dims[node.build.axis(axis, rank_of(dims))] = 0;
  dims.erase(std::remove(dims.begin(), dims.end(), axes ? 0 : 1), dims.end());
  return reshaped(node, dims);
}

Operand unsqueeze(const OnnxNode& node) {
  Dims dims = node.dims(0);
  const Dims given = required(node, "axes", 1);
  std::set<std::int64_t> axes;
  for (const std::int64_t axis : given)
    axes.insert(node.build.axis(axis, rank_of(dims) + rank_of(given)));
  node.build.require(axes.size() == given.size(), "an axis is named twice");
  for (const std::int64_t axis : axes) dims.insert(dims.begin() + axis, 1);
  return reshaped(node, dims);
}

Operand transpose(const OnnxNode& node) {
  Dims reversed(node.dims(0).size());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  const Dims axes = node.integers("perm").value_or(reversed);
  if (!node.is_literal(0)) return node.build.transpose(node.value(0), axes);

  const Literal& from = node.literal(0);
  Literal result{node.build.transpose({0, from.dims, reversed, 0, {}, -1}, axes).dims, from.type,
                 from.values};
  Dims strides;
  for (const std::int64_t axis : axes)
    strides.push_back(static_cast<std::int64_t>(
        node.build.count({from.dims.begin() + axis + 1, from.dims.end()})));
  for (std::size_t i = 0; i < result.values.size(); ++i) {
    std::size_t source = 0;
    for (std::size_t d = axes.size(), rest = i; d-- > 0; rest /= result.dims[d])
      source += rest % result.dims[d] * strides[d];
    result.values[i] = from.values[source];
  }
  return result;
}

Operand concatenate(const OnnxNode& node) {
  Literal joined{{}, Proto::INT64, {}};
  bool only_vectors = true;
  for (std::size_t i = 0; i < node.input_count(); ++i) {
    only_vectors = only_vectors && node.is_literal(i) && node.dims(i).size() == 1;
    if (!only_vectors) break;
    joined.type = node.literal(i).type;
    joined.values.insert(joined.values.end(), node.literal(i).values.begin(),
                         node.literal(i).values.end());
    joined.dims = {static_cast<std::int64_t>(joined.values.size())};
    if (!joined.values.empty()) node.build.count(joined.dims);
  }
  if (only_vectors && node.has(0)) return joined;
  std::vector<Value> parts;
  parts.reserve(node.input_count());
  for (std::size_t i = 0; i < node.input_count(); ++i) parts.push_back(node.value(i));
  return node.build.concatenate(parts, node.integer("axis", 1));
}

Operand pad(const OnnxNode& node) {
  const std::string mode = node.text("mode", "constant");
  if (mode != "constant") throw Unsupported("its mode is " + printable(mode));
  if (node.has(3)) throw Unsupported("it names axes");
  const Value x = node.value(0);
  if (x.host_type != RVDLA_HOST_TYPE_FLOAT32) throw Unsupported("it pads integers");
  const Dims pads = required(node, "pads", 1);
  const auto middle = pads.begin() + rank_of(pads) / 2;
  return node.build.pad(x, {pads.begin(), middle}, {middle, pads.end()},
                        node.has(2) ? static_cast<float>(node.scalar(2)) : node.real("value", 0));
}

Operand constant(const OnnxNode& node) {
  if (const auto* tensor = node.attribute("value")) return read_literal(tensor->t(), node.build);
  if (const auto* number = node.attribute("value_float"))
    return Literal{{}, Proto::FLOAT, {number->f()}};
  if (const auto* number = node.attribute("value_int"))
    return Literal{{}, Proto::INT64, {static_cast<double>(number->i())}};
  if (const auto values = node.integers("value_ints")) return integer_vector(*values);
  throw Unsupported("its value is no tensor");
}

Operand constant_of_shape(const OnnxNode& node) {
  Literal result = node.attribute("value") != nullptr ? std::get<Literal>(constant(node))
                                                      : Literal{{}, Proto::FLOAT, {0}};
  node.build.require(result.values.size() == 1, "it needs a single value");
  result.dims = node.literal(0).integers();
  const std::uint64_t count = result.dims == Dims{0} ? 0 : node.build.count(result.dims);
  result.values.resize(count, double{result.values[0]});
  return result;
}

Operand shape(const OnnxNode& node) {
  if (node.attribute("start") != nullptr || node.attribute("end") != nullptr)
    throw Unsupported("it takes part of a shape");
  return integer_vector(node.dims(0));
}

// Rows of a literal.
Literal rows_of(const OnnxNode& node, const Dims& rows, Dims dims) {
  const Literal& from = node.literal(0);
  dims.insert(dims.end(), from.dims.begin() + 1, from.dims.end());
  if (!rows.empty()) node.build.count(dims);
  const auto each =
      static_cast<std::int64_t>(node.build.count({from.dims.begin() + 1, from.dims.end()}));
  Literal result{dims, from.type, {}};
  for (const std::int64_t row : rows) {
    const auto first = from.values.begin() + node.build.axis(row, from.dims[0]) * each;
    result.values.insert(result.values.end(), first, first + each);
  }
  return result;
}

Operand gather(const OnnxNode& node) {
  if (node.literal(0).dims.empty() || node.integer("axis", 0) != 0)
    throw Unsupported("it is not along the first axis");
  return rows_of(node, node.literal(1).integers(), node.dims(1));
}

Operand slice(const OnnxNode& node) {
  const Dims starts = required(node, "starts", 1);
  const Dims ends = required(node, "ends", 2);
  const Dims steps = node.integers("steps", 4).value_or(Dims{1});
  if (node.literal(0).dims.empty() || starts.size() != 1 || ends.size() != 1 || steps.size() != 1 ||
      steps[0] == 0 || node.integers("axes", 3).value_or(Dims{0}) != Dims{0}) {
    throw Unsupported("it is not along the first axis");
  }
  const std::int64_t size = node.dims(0)[0];
  const std::int64_t down = steps[0] < 0;
  const auto place = [&](std::int64_t given) {
    return std::clamp(given < 0 ? given + size : given, -down, size - down);
  };
  Dims rows;
  for (std::int64_t row = place(starts[0]); down != 0 ? row > place(ends[0]) : row < place(ends[0]);
       row += steps[0])
    rows.push_back(row);
  return rows_of(node, rows, {rank_of(rows)});
}

Operand cast(const OnnxNode& node) {
  const auto to = static_cast<std::int32_t>(node.integer("to", 0));
  const bool to_real = to == Proto::FLOAT || to == Proto::DOUBLE;
  if (node.is_literal(0)) {
    Literal result = node.literal(0);
    result.type = to;
    if (!to_real)
      std::transform(result.values.begin(), result.values.end(), result.values.begin(),
                     [](double value) { return std::trunc(value); });
    return result;
  }
  const Value x = node.value(0);
  const std::uint32_t host_type = to_real              ? RVDLA_HOST_TYPE_FLOAT32
                                  : to == Proto::UINT8 ? RVDLA_HOST_TYPE_UINT8
                                                       : RVDLA_HOST_TYPE_INT8;
  if (x.host_type != host_type || (!to_real && to != Proto::UINT8 && to != Proto::INT8))
    throw Unsupported("it changes the type of what is computed");
  return x;
}

Operand dropout(const OnnxNode& node) {
  if (node.has(2) && node.scalar(2) != 0) throw Unsupported("it is in training mode");
  return node.operand(0);
}

// The scales and zero points of a literal's elements.
class Channels {
 public:
  Channels(const OnnxNode& node, std::size_t first, std::int64_t along)
      : scales(node.literal(first + 1).values),
        zero_points(node.has(first + 2) ? node.literal(first + 2).values
                                        : std::vector<double>(scales.size())) {
    const Dims& dims = node.dims(first);
    node.build.require(
        !scales.empty() && (zero_points.size() == scales.size() || zero_points.size() == 1),
        "its scales and zero points differ in number");
    node.build.require(
        std::all_of(scales.begin(), scales.end(), [](double scale) { return scale > 0; }),
        "a scale is not above 0");
    zero_points.resize(scales.size(), double{zero_points[0]});
    if (scales.size() == 1) return;
    axis = node.build.axis(along, rank_of(dims));
    node.build.require(dims[axis] == static_cast<std::int64_t>(scales.size()),
                       "it has {} scales for an axis of {}", scales.size(), dims[axis]);
    stride_ = node.build.count({dims.begin() + axis + 1, dims.end()});
  }

  std::size_t of(std::size_t element) const { return element / stride_ % scales.size(); }

  std::vector<double> scales;
  std::vector<double> zero_points;
  std::int64_t axis = -1;

 private:
  std::size_t stride_ = 1;
};

Format format_of(double scale, double zero_point, bool is_unsigned) {
  constexpr double kFar = 1000;
  return Format::sa8(static_cast<float>(scale),
                     static_cast<std::int32_t>(std::abs(zero_point) < kFar ? zero_point : kFar) +
                         is_unsigned * INT8_MIN);
}

bool makes_unsigned(const OnnxNode& node, std::size_t zero_point) {
  const std::int32_t type = node.has(zero_point) ? node.literal(zero_point).type : Proto::UINT8;
  if (type != Proto::UINT8 && type != Proto::INT8)
    throw Unsupported("it quantises to other than 8 bits");
  return type == Proto::UINT8;
}

Operand quantise_linear(const OnnxNode& node) {
  if (!node.is_literal(0)) return quantised(node, node.value(0), 1);
  const Channels channels(node, 0, node.integer("axis", 1));
  const double least = makes_unsigned(node, 2) ? 0 : INT8_MIN;
  Literal result = node.literal(0);
  result.type = least == 0 ? Proto::UINT8 : Proto::INT8;
  for (std::size_t i = 0; i < result.values.size(); ++i) {
    const double steps =
        std::nearbyint(static_cast<float>(result.values[i] / channels.scales[channels.of(i)]));
    result.values[i] =
        std::clamp(steps + channels.zero_points[channels.of(i)], least, least + UINT8_MAX);
  }
  return result;
}

}  // namespace

Value quantised(const OnnxNode& node, const Value& value, std::size_t first) {
  const bool is_unsigned = makes_unsigned(node, first + 1);
  Value result = node.build.quantised(
      value,
      format_of(node.scalar(first), node.has(first + 1) ? node.scalar(first + 1) : 0, is_unsigned));
  result.host_type = is_unsigned ? RVDLA_HOST_TYPE_UINT8 : RVDLA_HOST_TYPE_INT8;
  return result;
}

Value dequantised(const OnnxNode& node, std::size_t first, std::int64_t axis) {
  if (!node.is_literal(first)) {
    Value x = node.value(first);
    node.build.require(x.host_type != RVDLA_HOST_TYPE_FLOAT32, "input {} is not quantised", first);
    const Format format =
        format_of(node.scalar(first + 1), node.has(first + 2) ? node.scalar(first + 2) : 0,
                  x.host_type == RVDLA_HOST_TYPE_UINT8);
    if (node.build.tensor(x).format.value_or(format) != format)
      throw Unsupported("it reads integers with another scale than they were written with");
    x.host_type = RVDLA_HOST_TYPE_FLOAT32;
    return node.build.quantised(x, format);
  }
  const Literal& integers = node.literal(first);
  const Channels channels(node, first, axis);
  std::vector<float> real(integers.values.size());
  for (std::size_t i = 0; i < real.size(); ++i) {
    real[i] = static_cast<float>((integers.values[i] - channels.zero_points[channels.of(i)]) *
                                 channels.scales[channels.of(i)]);
  }
  Value value = node.build.constant(integers.dims, std::move(real));
  const bool is_unsigned = integers.type == Proto::UINT8;
  if (!is_unsigned && integers.type != Proto::INT8) return value;
  if (channels.axis < 0)
    return node.build.quantised(
        value, format_of(channels.scales[0], channels.zero_points[0], is_unsigned));
  if (channels.zero_points ==
      std::vector<double>(channels.scales.size(), -is_unsigned * INT8_MIN)) {
    value.scales.assign(channels.scales.begin(), channels.scales.end());
    value.scale_axis = channels.axis;
  }
  return value;
}

void add_array_operators(OnnxOperators& operators) {
  operators.insert({
      {"Cast", cast},
      {"Concat", concatenate},
      {"Constant", constant},
      {"ConstantOfShape", constant_of_shape},
      {"DequantizeLinear",
       [](const OnnxNode& node) { return dequantised(node, 0, node.integer("axis", 1)); }},
      {"Dropout", dropout},
      {"Flatten", flatten},
      {"Gather", gather},
      {"Identity", [](const OnnxNode& node) { return node.operand(0); }},
      {"Pad", pad},
      {"QuantizeLinear", quantise_linear},
      {"Reshape", reshape},
      {"Shape", shape},
      {"Slice", slice},
      {"Squeeze", squeeze},
      {"Transpose", transpose},
      {"Unsqueeze", unsqueeze},
  });
}

}  // namespace rvdla::compiler
