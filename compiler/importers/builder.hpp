#pragma once

// What the importers of ONNX and TensorFlow Lite share: operators on arrays of any rank, as NumPy
// has them, made from the graph's nodes.

#include <functional>
#include <map>
#include <set>
#include <stdexcept>

#include "compiler/graph/graph.hpp"
#include "compiler/importers/import_options.hpp"
#include "models/dla/timing/geometry.hpp"
#include "support/error.hpp"

namespace rvdla::compiler {

using Dims = std::vector<std::int64_t>;

// With 1s in front.
inline Dims with_rank(Dims dims, std::size_t rank) {
  dims.insert(dims.begin(), rank - dims.size(), 1);
  return dims;
}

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

// One axis of a convolution's or pooling's window, before its input is known.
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

// The positions start, start + step and so on of an axis. A step may be negative or zero.
struct Positions {
  std::int64_t start = 0;
  std::int64_t step = 1;
  std::int64_t count = 1;
};

// Where padding comes from. Reflect leaves the edge itself out of the mirror image.
enum class Border : std::uint8_t { Edge, Reflect, Symmetric, Wrap };

// Whatever is made only from constants is a constant.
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
  // The shape to which both broadcast.
  Dims broadcast_dims(const Dims& a, const Dims& b) const;

  // Inputs and outputs are numbered in the order in which they are added. Without a format, an
  // input of reals takes that of quantised() or stays real, and one of integers stands for itself.
  Value add_input(const std::string& name, const Dims& dims, bool channels_first,
                  std::uint32_t host_type, const std::optional<Format>& format = std::nullopt);
  void add_output(const std::string& name, const Value& value);
  // What a model keeps from one input to the next. The result is its value as an inference starts;
  // `initial` has a real for each element, or one for all. set_next() gives its value for the next.
  Value add_state(const std::string& name, const Dims& dims, std::vector<float> initial,
                  const std::optional<Format>& format = std::nullopt);
  void set_next(const Value& state, const Value& next);
  // `ties` is how the model rounds reals to its integers.
  Graph finish(Ties ties);
  // For a network with one input and one output.
  Value input(const Dims& dims, bool channels_first);
  Graph finish(const Value& input, const Value& output);

  // Infinities are allowed, as in a mask.
  Value constant(const Dims& dims, std::vector<float> values);
  // A value of this shape that comes from nowhere, so that importing can go on after a refusal.
  Value stand_in(const Dims& dims);
  Tensor& tensor(const Value& value) { return graph_.tensors[value.tensor]; }
  // The value as it is once rounded to this format: sa8, sa16, or int32 for plain integers and
  // booleans. Other readers of a computed value still get it unrounded. Once a model has rounded a
  // computed value to sa8 or sa16, all that it leaves unrounded runs in f32.
  Value quantised(Value value, const Format& format);

  // Moves. They take any rank and type, and keep the format.
  Value transpose(const Value& x, const Dims& axes) const;
  Value reshape(const Value& x, const Dims& dims);
  Value slice(const Value& x, const std::vector<Positions>& by_axis);
  Value slice(const Value& x, std::int64_t along, const Positions& positions);
  // Broadcasts.
  Value expand(const Value& x, const Dims& dims);
  Value tile(const Value& x, const Dims& repeats);
  // As NumPy's take. Negative indices count from the end. The firmware fails on a computed index
  // that is out of range.
  Value gather(const Value& x, const Value& indices, std::int64_t along);
  // Negative pads crop.
  Value pad(const Value& x, const Dims& before, const Dims& after, float value);
  Value pad(const Value& x, const Dims& before, const Dims& after, Border border);
  Value concatenate(const std::vector<Value>& parts, std::int64_t along);

  // The window on an input of this size, with its padding worked out.
  dla::Axis axis_of(std::int64_t size, const WindowAxis& window) const;
  // Images are [batch][y][x][channel], and weights [output][ky][kx][input / groups].
  Value convolution(const Value& x, const Value& weights, const std::optional<Value>& bias,
                    const WindowAxes& windows, Convolution operation);
  // Input i and tap k add to output i * stride + k * dilation - before, and the output has `sizes`
  // rows and columns. The weights are constant. `finish` applies the activation and the rounding.
  Value transposed_convolution(const Value& x, const Value& weights,
                               const std::optional<Value>& bias, const WindowAxes& axes,
                               const std::array<std::int64_t, 2>& sizes, Convolution operation,
                               const std::function<Value(const Value&)>& finish = {});
  // An average of quantised values rounds as Ties says, or upwards if x is of the host type UINT8
  // in a model whose ties go away from zero.
  Value pooling(const Value& x, std::uint32_t kind, const WindowAxes& windows,
                bool count_padding = false);
  Value lrn(const Value& x, const Lrn& operation);
  Value matmul(Value a, Value b, const std::optional<Value>& bias = std::nullopt,
               const Convolution& operation = {});

  // `reduction` is a REDUCTION value. Quantised sums and means round as TensorFlow Lite's do.
  Value reduce(std::uint32_t reduction, const Value& x, const Dims& axes, bool keep_dims);
  Value mean(const Value& x, const Dims& axes, bool keep_dims);
  // The int32 position of the MAX or MIN, without that axis.
  Value position_of(std::uint32_t reduction, const Value& x, std::int64_t along, bool takes_last);

  // These broadcast. `kernel` is one of the ELTWISE kernels, which have every type. `operation` is
  // any other BINARY value, and runs in f32.
  Value elementwise(std::uint32_t kernel, const Value& a, const Value& b);
  Value binary(std::uint32_t operation, const Value& a, const Value& b);
  Value select(const Value& condition, const Value& if_true, const Value& if_false);
  Value prelu(const Value& x, const Value& slopes);

  // `kernel` is LEAKY_RELU, SIGM or TANH.
  Value transform(std::uint32_t kernel, const Value& x, float gain = 1);
  // Between two sa8 formats this becomes a table, of the rounded results in single precision.
  Value function(const rvdla_function_config& function, const Value& x);
  // For a function with a rounding of its own: x is sa8, and `results` has an element of `format`
  // for each of its elements from -128 to 127.
  Value table(const std::string& name, const Value& x, const std::vector<std::int8_t>& results,
              const Format& format, const std::optional<OlderForm>& older = std::nullopt);
  // Softmax or L2 normalisation.
  Value transform_along(std::uint32_t kernel, const Value& x, std::int64_t along, float gain = 1);
  Value clamp(const Value& x, const Range& range);

  // Any row of spec/kernels.toml. Each operand reaches it dense and of rank 4: shorter shapes get
  // 1s in front. A constant with `elements` keeps them. Its floating-point meaning is its f32
  // function.
  struct Result {
    Dims dims;
    std::optional<Format> format;  // For a row whose formats are given.
  };
  std::vector<Value> call(const Call& operation, const std::vector<Value>& inputs,
                          const std::vector<Result>& results);
  // A constant of these very elements, for such a call.
  Value elements(const Dims& dims, const Format& format, std::string bytes);

 private:
  // Values and nodes.
  Value natural(TensorId id, const Dims& dims) const;
  Shape shape_of(const Dims& dims) const;
  void check(const Format& format) const;
  // Counts values that are made from the model's constants.
  void spend(std::uint64_t values);
  Node named(Node node);
  // A node whose inputs are all constant is worked out at once, so that its outputs are too.
  void append(Node node);
  TensorId add(Operation operation, std::vector<TensorId> inputs, const Shape& shape,
               const Range& range = {});

  // Places in memory.
  Dims in_memory(const Dims& by_axis, const Dims& order) const;
  TensorId view(TensorId id, const Shape& shape);
  // The same value, with its axes in this order.
  Value arranged(const Value& x, const Dims& order);
  TensorId operand(const Value& x, const Dims& order);
  TensorId dense(const Value& x) { return operand(x, natural(0, x.dims).order); }
  // By axis: the elements between one position and the next.
  Dims strides_of(const Value& x) const;
  // A value whose element at `position` is the tensor's at offset + position . strides.
  Value strided(const Value& x, std::int64_t offset, const Dims& dims, const Dims& strides,
                const Dims& order);
  // Its memory as [1][what lies outside the axis][the axis][what lies inside it].
  Shape around(const Value& x, std::int64_t along) const;
  Value padded(const Value& x, const Dims& before, const Dims& after, float value);

  // Operators.
  TensorId image(const Value& x);
  TensorId bias_for(const std::optional<Value>& bias, std::int64_t outputs);
  // `operation` chooses one for an input of [outer][a][b][inner], whose a and b are to be reduced.
  Value reduced(const Value& x, const Dims& axes, bool keep_dims,
                const std::function<Operation(const Shape&)>& operation);
  Value broadcast(Operation operation, Value a, Value b);
  Value like(const Value& x, TensorId id) const {
    return {id, x.dims, x.order, x.host_type, {}, -1};
  }

  std::string path_;
  std::string place_ = path_;
  std::size_t index_ = 0;
  std::map<std::string, int> names_;  // How often each has been used.
  std::uint64_t weights_ = 0;         // Values of the model's constants.
  std::uint64_t derived_ = 0;         // Values made from those.
  // By a constant and how it was moved, so that layers which share weights go on sharing them.
  std::map<std::pair<TensorId, std::vector<Dims>>, TensorId> moved_constants_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  Graph graph_;
};

// Gathers the operators that are not supported, so that one message can list them all.
class Refusals {
 public:
  void add(const std::string& kind, std::size_t index, const std::string& label,
           const std::string& detail = {});
  // Throws an UnsupportedModel.
  void throw_if_any(const std::string& path) const;

 private:
  std::vector<std::string> entries_;
};

// A name from a model, made safe and short enough for a message.
std::string printable(std::string_view name);

}  // namespace rvdla::compiler
