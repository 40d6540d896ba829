#include "compiler/importers/compositions.hpp"
#include "compiler/importers/onnx/families.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

// The builder's sums and products are of computed reals. For anything else, the two halves of an
// axis are combined until one position is left.
Operand halved(Builder& build, std::uint32_t operation, Operand x, std::int64_t axis) {
  for (std::int64_t size = dims_of(x)[axis]; size > 1; size = dims_of(x)[axis]) {
    const std::int64_t half = size / 2;
    const Operand first = sliced(build, x, axis, {0, 1, half});
    const Operand pairs =
        combined(build, operation, first, sliced(build, x, axis, {half, 1, half}));
    x = joined(build, {pairs, sliced(build, x, axis, {2 * half, 1, size % 2})}, axis);
  }
  return x;
}

// One node's reduction. Its steps keep the axes, with a size of 1.
class Reducer {
 public:
  explicit Reducer(const OnnxNode& node) : build(node.build), x(node.operand(0)) {
    const std::int64_t rank = rank_of(dims_of(x));
    Dims stated = node.integers("axes", 1).value_or(Dims());
    if (!node.flag("noop_with_empty_axes") && stated.empty()) stated = axes_between(0, rank);
    std::set<std::int64_t> chosen;
    for (const std::int64_t axis : stated) chosen.insert(build.axis(axis, rank));
    axes_.assign(chosen.begin(), chosen.end());
    const bool keeps_axes = node.flag("keepdims", true);
    for (std::int64_t axis = 0; axis < rank; ++axis) {
      const std::int64_t size = dims_of(x)[axis];
      if (chosen.count(axis) == 0) {
        dims_.push_back(size);
        continue;
      }
      if (size == 0) throw Unsupported("it reduces an empty axis");
      count_ *= size;
      if (keeps_axes) dims_.push_back(1);
    }
  }

  Operand reduce(std::uint32_t reduction, Operand array) const {
    static const std::map<std::uint32_t, std::uint32_t> kOperations{
        {RVDLA_REDUCTION_SUM, RVDLA_BINARY_ADD},
        {RVDLA_REDUCTION_MEAN, RVDLA_BINARY_ADD},
        {RVDLA_REDUCTION_PRODUCT, RVDLA_BINARY_MUL},
        {RVDLA_REDUCTION_MAX, RVDLA_BINARY_MAX},
        {RVDLA_REDUCTION_MIN, RVDLA_BINARY_MIN}};
    if (axes_.empty()) return array;
    const bool selects = reduction == RVDLA_REDUCTION_MAX || reduction == RVDLA_REDUCTION_MIN;
    const auto* value = std::get_if<Value>(&array);
    if (value != nullptr && (selects || type_of(array).is_real()))
      return build.reduce(reduction, *value, axes_, true);
    for (const std::int64_t axis : axes_)
      array = halved(build, kOperations.at(reduction), array, axis);
    if (reduction != RVDLA_REDUCTION_MEAN) return array;
    return combined(build, RVDLA_BINARY_DIV, array, scalar(count_, type_of(array).number));
  }
  Operand sum(const Operand& array) const { return reduce(RVDLA_REDUCTION_SUM, array); }
  Operand sum_of_squares() const {
    return sum(combined(build, RVDLA_BINARY_POW, x, scalar(2, type_of(x).number)));
  }
  Value apply(std::uint32_t function, const Operand& array) const {
    if (!type_of(array).is_real()) throw Unsupported("it computes on plain integers");
    return build.function({function, 0, 0}, value_of(build, array));
  }
  Operand shaped(const Operand& result) const { return reshaped(build, result, dims_); }

  Builder& build;
  const Operand& x;

 private:
  Dims axes_;
  Dims dims_;
  std::int64_t count_ = 1;
};

Translation reducing(const std::function<Operand(const Reducer&)>& steps) {
  return [steps](const OnnxNode& node) {
    const Reducer reducer(node);
    return reducer.shaped(steps(reducer));
  };
}

Translation plainly(std::uint32_t reduction) {
  return reducing([reduction](const Reducer& by) { return by.reduce(reduction, by.x); });
}

// The largest is taken out first, so that no power overflows.
Operand log_sum_exp(const Reducer& by) {
  const Operand largest = by.reduce(RVDLA_REDUCTION_MAX, by.x);
  const Operand shifted = combined(by.build, RVDLA_BINARY_SUB, by.x, largest);
  const Value rest = by.apply(RVDLA_FUNCTION_LOG, by.sum(by.apply(RVDLA_FUNCTION_EXP, shifted)));
  return combined(by.build, RVDLA_BINARY_ADD, rest, largest);
}

Translation position_of(std::uint32_t reduction) {
  return [reduction](const OnnxNode& node) {
    Builder& build = node.build;
    const Value x = node.value(0);
    const std::int64_t axis = build.axis(node.integer("axis", 0), x.rank());
    const Value positions = as_integers(
        build, build.position_of(reduction, x, axis, node.flag("select_last_index")), kInt64);
    Dims kept = x.dims;
    kept[axis] = 1;
    return node.flag("keepdims", true) ? build.reshape(positions, kept) : positions;
  };
}

Operands top_k(const OnnxNode& node) {
  Builder& build = node.build;
  node.ignore("sorted");  // Without it any order will do.
  const Dims k = node.opset < 10 ? Dims{node.required_integer("k")} : node.literal(1).integers();
  build.require(k.size() == 1, "k is not one number");
  const std::int64_t axis = node.integer("axis", -1);
  const std::uint32_t reduction =
      node.flag("largest", true) ? RVDLA_REDUCTION_MAX : RVDLA_REDUCTION_MIN;
  const Value positions =
      as_integers(build, top_positions(build, reduction, node.reals(0), axis, k[0]), kInt64);
  return {gathered_elements(build, node.operand(0), positions, axis), positions};
}

// Each round adds what lies twice as far back as the last.
Operand cumulative_sum(const OnnxNode& node) {
  Builder& build = node.build;
  const Dims& dims = node.dims(0);
  const Dims stated = node.literal(1).integers();
  build.require(stated.size() == 1, "its axis is not one number");
  const std::int64_t axis = build.axis(stated[0], rank_of(dims));
  const std::int64_t size = dims[axis];
  const bool backwards = node.flag("reverse");
  const auto shifted = [&](const Operand& x, std::int64_t distance) {
    Dims gap = dims;
    gap[axis] = std::min(distance, size);
    std::vector<Operand> parts{
        filled(build, gap, type_of(x).number),
        sliced(build, x, axis, {backwards ? distance : 0, 1, size - gap[axis]})};
    if (backwards) std::swap(parts[0], parts[1]);
    return joined(build, parts, axis);
  };
  Operand sums = node.flag("exclusive") ? shifted(node.operand(0), 1) : node.operand(0);
  for (std::int64_t distance = 1; distance < size; distance *= 2)
    sums = combined(build, RVDLA_BINARY_ADD, sums, shifted(sums, distance));
  return sums;
}

}  // namespace

OnnxFamily reductions() {
  using By = const Reducer&;
  return {
      "reductions",
      {
          {"ArgMax", position_of(RVDLA_REDUCTION_MAX)},
          {"ArgMin", position_of(RVDLA_REDUCTION_MIN)},
          {"CumSum", cumulative_sum},
          {"ReduceL1", reducing([](By by) { return by.sum(by.apply(RVDLA_FUNCTION_ABS, by.x)); })},
          {"ReduceL2",
           reducing([](By by) { return by.apply(RVDLA_FUNCTION_SQRT, by.sum_of_squares()); })},
          {"ReduceLogSum",
           reducing([](By by) { return by.apply(RVDLA_FUNCTION_LOG, by.sum(by.x)); })},
          {"ReduceLogSumExp", reducing(log_sum_exp)},
          {"ReduceMax", plainly(RVDLA_REDUCTION_MAX)},
          {"ReduceMean", plainly(RVDLA_REDUCTION_MEAN)},
          {"ReduceMin", plainly(RVDLA_REDUCTION_MIN)},
          {"ReduceProd", plainly(RVDLA_REDUCTION_PRODUCT)},
          {"ReduceSum", plainly(RVDLA_REDUCTION_SUM)},
          {"ReduceSumSquare", reducing([](By by) { return by.sum_of_squares(); })},
          {"TopK", top_k},
      }};
}

}  // namespace rvdla::compiler::from_onnx
