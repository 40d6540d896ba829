#pragma once

// A network, whatever file it came from.

#include <any>
#include <deque>

#include "compiler/graph/format.hpp"
#include "compiler/graph/operations.hpp"
#include "spec/loadable.h"
#include "spec/registers.h"
#include "spec/units.hpp"
#include "support/limits.hpp"

namespace rvdla::compiler {

using TensorId = std::size_t;

// A window's sizes are 16-bit fields.
inline constexpr std::uint32_t kMaxSize = 0xffff;

struct Tensor {
  Shape shape;
  std::optional<Format> format;  // From the model, or else from a pass.

  // A constant has real values from its importer, and a pass turns those into elements.
  std::vector<float> real;
  std::string elements;
  std::string origin;  // For messages.

  bool is_constant() const { return !real.empty() || !elements.empty(); }
  Bytes bytes() const { return shape.elements() * format.value().bytes(); }
};

struct Node {
  std::string name;
  std::string place;  // In the source file, for messages.
  Operation operation;
  std::vector<TensorId> inputs;
  TensorId output = 0;
  Range range;
  std::size_t stage = 0;
  // What the source file asks of a backend for this node. Passes keep it, and do not read it.
  std::any annotation{};

  template <typename T>
  const T* as() const {
    return std::get_if<T>(&operation);
  }
  template <typename T>
  T* as() {
    return std::get_if<T>(&operation);
  }
};

// The network's input or output, as the model has it.
struct Port {
  TensorId tensor = 0;
  std::vector<std::uint32_t> shape;
  std::uint32_t host_type = RVDLA_HOST_TYPE_FLOAT32;
  bool channels_first = false;
};

struct Graph {
  std::deque<Tensor> tensors;
  std::vector<Node> nodes;  // Each after those that it reads from.
  Port input;
  Port output;
  std::vector<std::string> class_names;

  // What only a descriptor says.
  bool is_descriptor = false;
  bool reconfigured = false;  // Stages are bitstreams, rather than engines.
  Hertz accelerator_hz = 0;

  TensorId add_tensor(const Shape& shape, const std::optional<Format>& format = std::nullopt);
  TensorId add_constant(const Shape& shape, std::vector<float> values, std::string origin = {});

  const Tensor& input_of(const Node& node, std::size_t index = 0) const {
    return tensors[node.inputs[index]];
  }
  const Format& format_of(TensorId id) const { return tensors[id].format.value(); }

  std::size_t stages() const { return nodes.empty() ? 1 : nodes.back().stage + 1; }
  // How many predictions an output holds.
  std::uint32_t rows() const;
  // By tensor: how many inputs of nodes it is, counting the network's output as one.
  std::vector<std::size_t> count_uses() const;
  // By tensor: the one whose memory it is, through any reshapes.
  std::vector<TensorId> find_owners() const;
};

// A line for each node, for people to read.
std::string to_string(const Graph& graph);

}  // namespace rvdla::compiler
