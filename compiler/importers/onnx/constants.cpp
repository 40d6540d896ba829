// Operators whose results are known when compiling.

#include "compiler/importers/onnx/families.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

Literal constant(const OnnxNode& node) {
  if (std::optional<Literal> tensor = node.tensor("value")) return std::move(*tensor);
  if (node.attribute("value_float") != nullptr) return scalar(node.real("value_float", 0));
  if (node.attribute("value_int") != nullptr) return scalar(node.integer("value_int", 0), kInt64);
  if (const auto integers = node.integers("value_ints")) return integer_vector(*integers);
  if (const auto reals = node.floats("value_floats"))
    return {{static_cast<std::int64_t>(reals->size())}, kFloat, {reals->begin(), reals->end()}};
  node.refuse_what_is_unread();
  throw Unsupported("it has no value");
}

// Some models make all their weights so, which is why it may be as large as any tensor.
Literal constant_of_shape(const OnnxNode& node) {
  const Literal value = node.tensor("value").value_or(scalar(0));
  node.build.require(value.values.size() == 1, "it needs a single value");
  const Dims dims = node.literal(0).integers();
  return {dims, value.type, std::vector<double>(size_of(node.build, dims), value.values[0])};
}

Literal shape(const OnnxNode& node) {
  const Dims& dims = node.dims(0);
  const std::int64_t rank = rank_of(dims);
  const auto place = [&](const char* name, std::int64_t fallback) {
    const std::int64_t given = node.integer(name, fallback);
    return std::clamp<std::int64_t>(given < 0 ? given + rank : given, 0, rank);
  };
  const std::int64_t start = place("start", 0);
  return integer_vector({dims.begin() + start, dims.begin() + std::max(start, place("end", rank))});
}

Literal range(const OnnxNode& node) {
  const double start = node.scalar(0);
  const double step = node.scalar(2);
  const double count = std::ceil((node.scalar(1) - start) / step);
  node.build.require(count <= kMaxElements && step != 0, "its range is too long");
  Literal result =
      filled(node.build, {static_cast<std::int64_t>(std::max(count, 0.0))}, node.literal(0).type);
  const ElementType& type = element_type(result.type);
  for (std::size_t i = 0; i < result.values.size(); ++i)
    result.values[i] = type.cast(start + static_cast<double>(i) * step);
  return result;
}

Operand eye_like(const OnnxNode& node) {
  Builder& build = node.build;
  const Dims& dims = node.dims(0);
  build.require(dims.size() == 2, "it needs a matrix");
  const Operand rows = reshaped(build, counting(build, dims[0]), {dims[0], 1});
  const Operand ones =
      combined(build, RVDLA_BINARY_ADD, rows, scalar(node.integer("k", 0), kInt64));
  return converted(build, combined(build, RVDLA_BINARY_EQUAL, ones, counting(build, dims[1])),
                   node.integer("dtype", type_of(node.operand(0)).number));
}

Literal non_zero(const OnnxNode& node) {
  const Literal& x = node.literal(0);
  const std::int64_t rank = rank_of(x.dims);
  const std::int64_t count =
      size_of(node.build, x.dims) - std::count(x.values.begin(), x.values.end(), 0);
  Literal result = filled(node.build, {rank, count}, kInt64);
  std::int64_t found = 0;
  for (std::size_t i = 0; i < x.values.size(); ++i) {
    if (x.values[i] == 0) continue;
    auto rest = static_cast<std::int64_t>(i);
    for (std::int64_t axis = rank; axis-- > 0; rest /= x.dims[axis])
      result.values[axis * count + found] = static_cast<double>(rest % x.dims[axis]);
    ++found;
  }
  return result;
}

}  // namespace

OnnxFamily constants() {
  using Node = const OnnxNode&;
  return {"constants and shapes",
          {
              {"Constant", constant},
              {"ConstantOfShape", constant_of_shape},
              {"EyeLike", eye_like},
              {"NonZero", non_zero},
              {"Range", range},
              {"Shape", shape},
              {"Size", [](Node node) { return scalar(size_of(node.build, node.dims(0)), kInt64); }},
          }};
}

}  // namespace rvdla::compiler::from_onnx
