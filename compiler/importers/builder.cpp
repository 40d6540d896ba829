// Values, ports and nodes.

#include "compiler/importers/builder.hpp"

#include <fmt/format.h>

#include <numeric>

#include "compiler/importers/roundings.hpp"
#include "compiler/operators/evaluate.hpp"
#include "compiler/operators/traits.hpp"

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

// How the elements of an integer type are held when they stand for themselves.
std::optional<Format> plain_format(std::uint32_t host_type) {
  switch (host_type) {
    case RVDLA_HOST_TYPE_INT8: return Format::sa8(1, 0);
    case RVDLA_HOST_TYPE_UINT8: return Format::sa8(1, INT8_MIN);
    case RVDLA_HOST_TYPE_INT16: return Format::sa16(1, 0);
    case RVDLA_HOST_TYPE_UINT16: return Format::sa16(1, INT16_MIN);
    case RVDLA_HOST_TYPE_INT32:
    case RVDLA_HOST_TYPE_INT64:
    case RVDLA_HOST_TYPE_BOOL: return Format::int32();
    default: return std::nullopt;
  }
}

// The format that holds every element of the node's output exactly, if its inputs tell.
std::optional<Format> inherited_format(const Graph& graph, const Node& node) {
  const std::optional<Format>& format = graph.input_of(node).format;
  if (gives_indices(node)) return Format::int32();
  if (!format || only_selects(node)) return format;
  if (node.as<Pad>() == nullptr && node.as<Concatenate>() == nullptr) return std::nullopt;
  const auto is_held = [&format](float value) { return holds_exactly(*format, value); };
  for (const TensorId id : node.inputs) {
    const Tensor& part = graph.tensors[id];
    if (part.format == format) continue;
    if (!part.is_constant() || !std::all_of(part.real.begin(), part.real.end(), is_held))
      return std::nullopt;
  }
  return format;
}

}  // namespace

void Refusals::add(const std::string& kind, std::size_t index, const std::string& label,
                   const std::string& detail) {
  entries_.push_back(fmt::format("{} ({}{}{})", printable(kind), describe_node(index, label),
                                 detail.empty() ? "" : ": ", detail));
}

void Refusals::throw_if_any(const std::string& path) const {
  if (!entries_.empty()) throw UnsupportedModel(path, entries_);
}

void Builder::begin(const std::string& kind, std::size_t index, const std::string& label) {
  index_ = index;
  place_ = fmt::format("{}: {} ({})", path_, printable(kind), describe_node(index, label));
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

Dims Builder::broadcast_dims(const Dims& a, const Dims& b) const {
  const std::size_t rank = std::max(a.size(), b.size());
  Dims result = with_rank(a, rank);
  const Dims other = with_rank(b, rank);
  for (std::size_t i = 0; i < rank; ++i) {
    require(result[i] == other[i] || result[i] == 1 || other[i] == 1,
            "({}) and ({}) cannot be broadcast together", fmt::join(a, ", "), fmt::join(b, ", "));
    if (result[i] == 1) result[i] = other[i];
  }
  count(result);
  return result;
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

Value Builder::add_input(const std::string& name, const Dims& dims, bool channels_first,
                         std::uint32_t host_type, const std::optional<Format>& format) {
  if (format) check(*format);
  const TensorId id = graph_.add_tensor(shape_of(dims), format ? format : plain_format(host_type));
  inputs_.push_back({id, {dims.begin(), dims.end()}, host_type, channels_first, name});
  Value value = natural(id, dims);
  value.host_type = host_type;
  return value;
}

void Builder::add_output(const std::string& name, const Value& value) {
  const std::optional<Format> plain = plain_format(value.host_type);
  const std::optional<Format> format = tensor(value).format;
  const bool suits = !plain || (format && format->type == plain->type);
  const TensorId id = dense(suits ? value : quantised(value, *plain));
  outputs_.push_back({id, {value.dims.begin(), value.dims.end()}, value.host_type, false, name});
}

Value Builder::add_state(const std::string& name, const Dims& dims, std::vector<float> initial,
                         const std::optional<Format>& format) {
  if (format) check(*format);
  spend(count(dims));
  if (initial.size() == 1) initial.resize(count(dims), float{initial[0]});
  require(initial.size() == count(dims), "a state of shape ({}) starts with {} values",
          fmt::join(dims, ", "), initial.size());
  const TensorId id = graph_.add_tensor(shape_of(dims), format);
  graph_.states.push_back({id, id, std::move(initial), name});
  return natural(id, dims);
}

void Builder::set_next(const Value& state, const Value& next) {
  require(count(state.dims) == count(next.dims), "a state of shape ({}) is given a value of ({})",
          fmt::join(state.dims, ", "), fmt::join(next.dims, ", "));
  const TensorId id = dense(next);
  for (State& each : graph_.states) {
    if (each.current != state.tensor) continue;
    each.next = id;
    return;
  }
  throw std::logic_error("set_next() needs what add_state() returned");
}

Graph Builder::finish(Ties ties) {
  place_ = path_;
  require(!inputs_.empty(), "it has no input");
  require(!outputs_.empty(), "it has no output");
  require(inputs_.size() <= kMaxPorts && outputs_.size() <= kMaxPorts,
          "it has {} inputs and {} outputs, and the limit is {} of each", inputs_.size(),
          outputs_.size(), kMaxPorts);
  graph_.set_ports(std::move(inputs_), std::move(outputs_));
  require(!graph_.is_constant(), "the output does not depend on the input");
  graph_.ties = ties;
  merge_roundings(graph_);
  return std::move(graph_);
}

Value Builder::input(const Dims& dims, bool channels_first) {
  inputs_.clear();
  return add_input({}, dims, channels_first, RVDLA_HOST_TYPE_FLOAT32);
}

Graph Builder::finish(const Value& input, const Value& output) {
  inputs_.at(0).host_type = input.host_type;
  add_output({}, output);
  return finish(Ties::AwayFromZero);
}

Value Builder::constant(const Dims& dims, std::vector<float> values) {
  require(values.size() == count(dims), "a constant of shape ({}) has {} values",
          fmt::join(dims, ", "), values.size());
  require(std::none_of(values.begin(), values.end(), [](float value) { return std::isnan(value); }),
          "a constant has values that are not finite");
  weights_ += values.size();
  require(weights_ <= kMaxWeights, "the constants before it are too large; the limit is {} values",
          kMaxWeights);
  return natural(graph_.add_constant(shape_of(dims), std::move(values)), dims);
}

Value Builder::elements(const Dims& dims, const Format& format, std::string bytes) {
  require(bytes.size() == count(dims) * format.bytes(), "a constant of shape ({}) has {} bytes",
          fmt::join(dims, ", "), bytes.size());
  std::vector<float> values(count(dims));
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(format.real(bytes, i));
  Value value = constant(dims, std::move(values));
  tensor(value).format = format;
  tensor(value).elements = std::move(bytes);
  return value;
}

Value Builder::stand_in(const Dims& dims) {
  return natural(graph_.add_tensor(shape_of(dims)), dims);
}

void Builder::check(const Format& format) const {
  if (!format.has_scale()) return;
  require(std::isnormal(format.scale) && format.scale > 0, "a scale of {} is not a positive number",
          format.scale);
  require(format.zero_point >= format.min() && format.zero_point <= format.max(),
          "a zero point lies outside its type");
}

Value Builder::quantised(Value value, const Format& format) {
  check(format);
  Tensor& current = tensor(value);
  if (current.format == format) return value;
  value.scales.clear();
  value.scale_axis = -1;
  const auto is_held = [&format](float real) { return holds_exactly(format, real); };
  if (current.is_constant() && std::all_of(current.real.begin(), current.real.end(), is_held)) {
    if (current.format) {
      spend(current.real.size());
      value.tensor = graph_.add_constant(current.shape, current.real, current.origin);
    }
    tensor(value).format = format;
    return value;
  }
  // Even a constant waits for a pass, since only finish() says where its ties go.
  const TensorId rounded = graph_.add_tensor(current.shape, format);
  graph_.nodes.push_back(named({{}, {}, Transform{}, {value.tensor}, rounded, {}}));
  value.tensor = rounded;
  return value;
}

void Builder::spend(std::uint64_t values) {
  derived_ += values;
  require(derived_ <= 3 * kMaxWeights,
          "the constants before it are too large; the limit is {} values", kMaxWeights);
}

Node Builder::named(Node node) {
  // One of the model's operators may take several nodes.
  constexpr std::size_t kMostNodes = 16 * kMaxNodes;
  require(graph_.nodes.size() < kMostNodes, "the network needs more than {} layers", kMostNodes);
  node.place = place_;
  node.name = (node.range.is_open() ? name_of(node.operation) : "clamp") + std::to_string(index_);
  const int copy = ++names_[node.name];
  if (copy > 1) node.name += fmt::format(".{}", copy);
  return node;
}

void Builder::append(Node node) {
  const auto is_constant = [this](TensorId id) { return graph_.tensors[id].is_constant(); };
  if (std::all_of(node.inputs.begin(), node.inputs.end(), is_constant)) {
    for (const TensorId id : node.outputs()) spend(graph_.tensors[id].shape.elements());
    node.place = place_;
    if (fold_if_constant(graph_, node)) return;
  }
  graph_.nodes.push_back(named(std::move(node)));
}

TensorId Builder::add(Operation operation, std::vector<TensorId> inputs, const Shape& shape,
                      const Range& range) {
  count({shape.begin(), shape.end()});
  const TensorId output = graph_.add_tensor(shape);
  Node node{{}, {}, std::move(operation), std::move(inputs), output, range};
  graph_.tensors[output].format = inherited_format(graph_, node);
  append(std::move(node));
  return output;
}

}  // namespace rvdla::compiler
