#pragma once

// A network, whatever file it came from.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "spec/commands.h"
#include "spec/units.hpp"

namespace rvdla::compiler {

using TensorId = std::size_t;

// Activations are NHWC, one input at a time.
struct Shape {
  std::uint32_t height = 0;
  std::uint32_t width = 0;
  std::uint32_t channels = 0;

  std::uint64_t elements() const { return std::uint64_t{height} * width * channels; }
};

struct Quantisation {
  std::uint32_t type = RVDLA_TYPE_FX16;
  std::uint32_t fractional_bits = 0;
};

struct Tensor {
  Shape shape;
  Quantisation quantisation;
};

// Values that are known when compiling. Importers give real numbers, and a pass quantises them.
template <typename Integer>
struct Constant {
  std::string origin;  // For messages.
  std::vector<float> real;
  std::vector<Integer> quantised;
};

// How much of an axis of the accelerator a layer asks for, and the name of the field that asked.
struct Factor {
  std::optional<std::uint32_t> value;
  std::string field;
};

// A fully connected layer is a convolution whose kernel covers its input.
struct Convolution {
  rvdla_window window{};
  std::uint32_t groups = 1;
  Constant<std::int16_t> weights;  // [output][ky][kx][input / groups]
  Constant<std::int32_t> bias;     // At the scale of the sums.
  std::uint32_t weight_fractional_bits = 0;
  Factor workers;
  Factor convolvers;
  Factor multipliers;
};

struct Pooling {
  rvdla_window window{};
  std::uint32_t kind = RVDLA_POOL_MAX;
  Factor lanes;
};

enum class Activation : std::uint8_t { None, Relu };

struct Node {
  std::string name;
  std::string place;  // In the source file, for messages.
  std::variant<Convolution, Pooling> operation;
  Activation activation = Activation::None;
  std::vector<TensorId> inputs;
  TensorId output = 0;
};

struct Graph {
  std::vector<Tensor> tensors;
  std::vector<Node> nodes;  // In any order.
  TensorId input = 0;
  TensorId output = 0;
  std::vector<std::string> class_names;

  TensorId add_tensor(const Tensor& tensor) {
    tensors.push_back(tensor);
    return tensors.size() - 1;
  }
};

}  // namespace rvdla::compiler
