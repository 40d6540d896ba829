// Values, and their places in memory.

#include "compiler/importers/builder.hpp"

#include <fmt/format.h>

#include <numeric>

namespace rvdla::compiler {

std::string printable(std::string_view name) {
  constexpr std::size_t kMost = 60;
  std::string text(name.substr(name.size() - std::min(name.size(), kMost)));
  std::replace_if(
      text.begin(), text.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return (name.size() > kMost ? "..." : "") + text;
}

namespace {

std::string describe_node(std::size_t index, const std::string& label) {
  return fmt::format("node {}{}", index, label.empty() ? "" : " \"" + printable(label) + '"');
}

}  // namespace

void Refusals::add(const std::string& kind, std::size_t index, const std::string& label,
                   const std::string& detail) {
  entries_.push_back(fmt::format("{} ({}{}{})", printable(kind), describe_node(index, label),
                                 detail.empty() ? "" : ": ", detail));
}

void Refusals::throw_if_any(const std::string& path) const {
  if (!entries_.empty())
    throw InputError("{}: unsupported operators: {}", path, fmt::join(entries_, ", "));
}

void Builder::begin(const std::string& kind, std::size_t index, const std::string& label) {
  index_ = index;
  place_ = fmt::format("{}: {} ({})", path_, printable(kind), describe_node(index, label));
  for (; counted_ < graph_.tensors.size(); ++counted_) {
    const Tensor& made = graph_.tensors[counted_];
    if (made.is_constant()) weights_ += made.shape.elements();
  }
  require(weights_ <= kMaxWeights, "the constants before it are too large; the limit is {} values",
          kMaxWeights);
}

std::uint64_t Builder::count(const Dims& dims) const {
  require(dims.size() <= RVDLA_LOADABLE_MAX_RANK, "a tensor has {} dimensions, and the limit is {}",
          dims.size(), RVDLA_LOADABLE_MAX_RANK);
  std::uint64_t elements = 1;
  for (const std::int64_t size : dims) {
    require(size > 0, "a tensor of shape ({}) is empty or of unknown size", fmt::join(dims, ", "));
    require(!__builtin_mul_overflow(elements, size, &elements) && elements <= kMaxElements,
            "a tensor of shape ({}) is too large; the limit is {} elements", fmt::join(dims, ", "),
            kMaxElements);
  }
  return elements;
}

std::int64_t Builder::axis(std::int64_t given, std::int64_t rank) const {
  require(given >= -rank && given < rank, "there is no axis {} in {} dimensions", given, rank);
  return given < 0 ? given + rank : given;
}

Value Builder::natural(TensorId id, const Dims& dims) const {
  Value value{id, dims, Dims(dims.size()), RVDLA_HOST_TYPE_FLOAT32, {}, -1};
  std::iota(value.order.begin(), value.order.end(), 0);
  return value;
}

// Dimensions beyond four are merged into the first.
Shape Builder::shape_of(const Dims& dims) const {
  count(dims);
  Shape shape;
  for (std::size_t i = 0; i < dims.size(); ++i) {
    shape[std::max(i + shape.size(), dims.size()) - dims.size()] *= dims[i];
  }
  return shape;
}

Dims Builder::in_memory(const Dims& by_axis, const Dims& order) const {
  Dims result;
  for (const std::int64_t each : order) result.push_back(by_axis[each]);
  return result;
}

Value Builder::input(const Dims& dims, bool channels_first) {
  graph_.input = {graph_.add_tensor(shape_of(dims)),
                  {dims.begin(), dims.end()},
                  RVDLA_HOST_TYPE_FLOAT32,
                  channels_first};
  return natural(graph_.input.tensor, dims);
}

Value Builder::constant(const Dims& dims, std::vector<float> values) {
  require(values.size() == count(dims), "a constant of shape ({}) has {} values",
          fmt::join(dims, ", "), values.size());
  require(
      std::all_of(values.begin(), values.end(), [](float value) { return std::isfinite(value); }),
      "a constant has values that are not finite");
  return natural(graph_.add_constant(shape_of(dims), std::move(values)), dims);
}

Value Builder::quantised(Value value, const Format& format) {
  require(std::isnormal(format.scale) && format.scale > 0, "a scale of {} is not a positive number",
          format.scale);
  require(format.zero_point >= INT8_MIN && format.zero_point <= INT8_MAX,
          "a zero point lies outside its type");
  const Tensor& current = tensor(value);
  if (current.format && current.format != format)
    value.tensor = add(Transform{}, {value.tensor}, current.shape);
  tensor(value).format = format;
  return value;
}

Graph Builder::finish(const Value& input, const Value& output) {
  place_ = path_;
  require(!tensor(output).is_constant(), "the output does not depend on the input");
  graph_.input.host_type = input.host_type;
  graph_.output = {operand(output, natural(0, output.dims).order),
                   {output.dims.begin(), output.dims.end()},
                   output.host_type,
                   false};
  return std::move(graph_);
}

TensorId Builder::add(Operation operation, std::vector<TensorId> inputs, const Shape& shape,
                      const Range& range) {
  require(graph_.nodes.size() < 4 * kMaxNodes, "the network has too many layers");
  count({shape.begin(), shape.end()});
  const std::string stem =
      (range.is_open() ? name_of(operation) : "clamp") + std::to_string(index_);
  std::string name = stem;
  for (int copy = 2; !names_.insert(name).second; ++copy) name = fmt::format("{}.{}", stem, copy);
  const TensorId output = graph_.add_tensor(shape);
  graph_.nodes.push_back({name, place_, std::move(operation), std::move(inputs), output, range});
  return output;
}

TensorId Builder::view(TensorId id, const Shape& shape) {
  return graph_.tensors[id].shape == shape ? id : add(Reshape{}, {id}, shape);
}

Value Builder::arranged(const Value& x, const Dims& order) {
  // Axes of 1 need not move, and those that stay neighbours move as one.
  const auto moving = [&x](Dims axes) {
    axes.erase(std::remove_if(axes.begin(), axes.end(),
                              [&x](std::int64_t each) { return x.dims[each] == 1; }),
               axes.end());
    return axes;
  };
  const Dims from = moving(x.order);
  const Dims to = moving(order);
  Dims sizes;
  Dims targets;
  std::int64_t last = 0;
  for (const std::int64_t each : from) {
    const std::int64_t target = std::find(to.begin(), to.end(), each) - to.begin();
    if (sizes.empty() || target != last + 1) {
      sizes.push_back(1);
      targets.push_back(target);
    }
    sizes.back() *= x.dims[each];
    last = target;
  }
  Value result = x;
  result.order = order;
  if (sizes.size() <= 1) return result;
  if (sizes.size() > RVDLA_TENSOR_MAX_RANK)
    throw Unsupported("it needs a transposition of more than 4 dimensions");

  const Shape source = shape_of(sizes);
  const std::size_t ones = source.size() - sizes.size();
  Permute permute{{0, 1, 2, 3}};
  std::sort(permute.order.begin() + ones, permute.order.end(),
            [&](std::size_t a, std::size_t b) { return targets[a - ones] < targets[b - ones]; });
  Shape shape;
  for (std::size_t i = 0; i < shape.size(); ++i) shape[i] = source[permute.order[i]];
  result.tensor = add(permute, {view(x.tensor, source)}, shape);
  return result;
}

TensorId Builder::operand(const Value& x, const Dims& order) {
  return view(arranged(x, order).tensor, shape_of(in_memory(x.dims, order)));
}

Value Builder::transpose(const Value& x, const Dims& axes) const {
  require(axes.size() == x.order.size() &&
              std::is_permutation(axes.begin(), axes.end(), x.order.begin()),
          "({}) is no permutation of {} axes", fmt::join(axes, ", "), x.rank());
  Value result = x;
  result.dims = in_memory(x.dims, axes);
  const auto new_axis = [&axes](std::int64_t old) {
    return std::find(axes.begin(), axes.end(), old) - axes.begin();
  };
  std::transform(x.order.begin(), x.order.end(), result.order.begin(), new_axis);
  if (x.scale_axis >= 0) result.scale_axis = new_axis(x.scale_axis);
  return result;
}

Value Builder::reshape(const Value& x, const Dims& dims) {
  require(count(dims) == count(x.dims), "({}) cannot be reshaped to ({})", fmt::join(x.dims, ", "),
          fmt::join(dims, ", "));
  const auto real_axes = [](const Dims& all) {
    Dims axes;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i] != 1) axes.push_back(static_cast<std::int64_t>(i));
    }
    return axes;
  };
  const Dims before = real_axes(x.dims);
  const Dims after = real_axes(dims);
  Value result = natural(x.tensor, dims);
  result.host_type = x.host_type;
  if (in_memory(x.dims, before) != in_memory(dims, after)) {
    result.tensor = arranged(x, natural(0, x.dims).order).tensor;
    return result;
  }
  // Only axes of 1 come or go, so the others keep their order in memory, and their scales.
  auto next = after.begin();
  for (const std::int64_t old : x.order) {
    if (x.dims[old] == 1) continue;
    const std::int64_t renamed =
        after[std::find(before.begin(), before.end(), old) - before.begin()];
    result.order[*next++] = renamed;
    if (old == x.scale_axis)
      std::tie(result.scales, result.scale_axis) = std::tie(x.scales, renamed);
  }
  return result;
}

}  // namespace rvdla::compiler
