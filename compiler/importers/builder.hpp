#pragma once

// What the importers of ONNX and TensorFlow Lite share: operators on arrays of any rank, as NumPy
// has them, made from the graph's nodes.

#include <set>
#include <stdexcept>

#include "compiler/graph/graph.hpp"
#include "models/dla/timing/geometry.hpp"
#include "support/error.hpp"

namespace rvdla::compiler {

using Dims = std::vector<std::int64_t>;

// An operator, or a form of it, that is valid but not supported.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An array of the model. Its axes may lie in memory in any order, so a transposition costs nothing
// until an operator needs a particular one.
struct Value {
  TensorId tensor = 0;
  Dims dims;
  Dims order;  // The axes, outermost in memory first.
  std::uint32_t host_type = RVDLA_HOST_TYPE_FLOAT32;
  // Of a constant that was quantised along an axis.
  std::vector<float> scales;
  std::int64_t scale_axis = -1;

  std::int64_t rank() const { return static_cast<std::int64_t>(dims.size()); }
};

// One axis of a convolution or pooling, before its input is known.
struct WindowAxis {
  enum class Padding : std::uint8_t { Given, SameUpper, SameLower };

  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t before = 0;
  std::int64_t after = 0;
  Padding padding = Padding::Given;
  bool round_up = false;
};
using WindowAxes = std::array<WindowAxis, 2>;

class Builder {
 public:
  explicit Builder(std::string path) : path_(std::move(path)) {}

  // Names the nodes that follow, and the place of errors. `label` is the model's own name, if any.
  void begin(const std::string& kind, std::size_t index, const std::string& label);
  const std::string& place() const { return place_; }
  template <typename... Args>
  void require(bool condition, fmt::format_string<Args...> format, Args&&... args) const {
    if (!condition)
      throw InputError("{}: {}", place_, fmt::format(format, std::forward<Args>(args)...));
  }

  // These check that the sizes are positive, and not too many or too large.
  std::uint64_t count(const Dims& dims) const;
  std::int64_t axis(std::int64_t given, std::int64_t rank) const;

  Value input(const Dims& dims, bool channels_first);
  Value constant(const Dims& dims, std::vector<float> values);
  Tensor& tensor(const Value& value) { return graph_.tensors[value.tensor]; }
  // The value as it is once rounded to this format.
  Value quantised(Value value, const Format& format);
  Graph finish(const Value& input, const Value& output);

  Value transpose(const Value& x, const Dims& axes) const;
  Value reshape(const Value& x, const Dims& dims);

  // Images are [batch][y][x][channel], and weights [output][ky][kx][input / groups].
  Value convolution(const Value& x, const Value& weights, const std::optional<Value>& bias,
                    const WindowAxes& sweeps, Convolution operation);
  Value pooling(const Value& x, std::uint32_t kind, const WindowAxes& sweeps,
                bool count_padding = false);
  Value lrn(const Value& x, const Lrn& operation);
  Value matmul(Value a, Value b, const std::optional<Value>& bias = std::nullopt,
               const Convolution& operation = {});
  Value mean(const Value& x, const Dims& axes, bool keep_dims);

  Value elementwise(std::uint32_t kernel, const Value& a, const Value& b);
  Value prelu(const Value& x, const Value& slopes);
  Value transform(std::uint32_t kernel, const Value& x, float gain = 1);
  // Softmax or L2 normalisation.
  Value transform_along(std::uint32_t kernel, const Value& x, std::int64_t along, float gain = 1);
  Value clamp(const Value& x, const Range& range);
  Value pad(const Value& x, const Dims& before, const Dims& after, float value);
  Value concatenate(const std::vector<Value>& parts, std::int64_t along);

 private:
  Value natural(TensorId id, const Dims& dims) const;
  Shape shape_of(const Dims& dims) const;
  // In the order of memory.
  Dims in_memory(const Dims& by_axis, const Dims& order) const;
  TensorId view(TensorId id, const Shape& shape);
  // The same value, with its axes in this order.
  Value arranged(const Value& x, const Dims& order);
  TensorId operand(const Value& x, const Dims& order);
  TensorId image(const Value& x);
  dla::Axis axis_of(std::int64_t size, const WindowAxis& sweep) const;
  Value broadcast(Operation operation, Value a, Value b);
  TensorId add(Operation operation, std::vector<TensorId> inputs, const Shape& shape,
               const Range& range = {});
  Value like(const Value& x, TensorId id) const {
    return {id, x.dims, x.order, x.host_type, {}, -1};
  }

  std::string path_;
  std::string place_ = path_;
  std::size_t index_ = 0;
  std::set<std::string> names_;
  std::uint64_t weights_ = 0;  // Of the first counted_ tensors.
  std::size_t counted_ = 0;
  Graph graph_;
};

// Gathers the operators that are not supported, so that one message can list them all.
class Refusals {
 public:
  void add(const std::string& kind, std::size_t index, const std::string& label,
           const std::string& detail = {});
  void throw_if_any(const std::string& path) const;

 private:
  std::vector<std::string> entries_;
};

// A name from a model, made safe and short enough for a message.
std::string printable(std::string_view name);

}  // namespace rvdla::compiler
