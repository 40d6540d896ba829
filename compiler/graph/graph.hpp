#pragma once

// A network, whatever file it came from.

#include <any>
#include <deque>
#include <functional>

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
// Of a network's inputs, and of its outputs.
inline constexpr std::size_t kMaxPorts = 256;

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
  TensorId output = 0;  // The first, by which the node is known.
  Range range;
  std::size_t stage = 0;
  // What the source file asks of a backend for this node. Passes keep it, and do not read it.
  std::any annotation{};
  std::vector<TensorId> other_outputs{};  // Only a Call has any.

  std::vector<TensorId> outputs() const;

  template <typename T>
  const T* as() const {
    return std::get_if<T>(&operation);
  }
  template <typename T>
  T* as() {
    return std::get_if<T>(&operation);
  }
};

// One of the network's inputs or outputs, as the model has it.
struct Port {
  TensorId tensor = 0;
  std::vector<std::uint32_t> shape;
  std::uint32_t host_type = RVDLA_HOST_TYPE_FLOAT32;
  bool channels_first = false;
  std::string name{};
};

// What a network keeps from one input to the next.
struct State {
  TensorId current = 0;  // As an inference starts. No node writes it.
  TensorId next = 0;
  std::vector<float> initial;
  std::string name;
  bool stored = false;  // A last node writes `next` into the memory of `current`.
};

struct Graph {
  std::deque<Tensor> tensors;
  std::vector<Node> nodes;  // Each after those that it reads from.
  Port input;
  Port output;
  std::vector<Port> other_inputs;
  std::vector<Port> other_outputs;
  std::vector<State> states;
  Ties ties = Ties::AwayFromZero;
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

  std::vector<Port> inputs() const;
  std::vector<Port> outputs() const;
  // Neither may be empty.
  void set_ports(std::vector<Port> inputs, std::vector<Port> outputs);
  // The tensors that have values before any node runs, and those that must keep theirs after all.
  std::vector<TensorId> sources() const;
  std::vector<TensorId> sinks() const;
  // Replaces each of sinks() by what the function returns for it.
  void redirect_sinks(const std::function<TensorId(TensorId)>& replace);

  std::size_t stages() const { return nodes.empty() ? 1 : nodes.back().stage + 1; }
  // How many predictions an output holds.
  std::uint32_t rows() const;
  // Whether no output depends on an input or a state.
  bool is_constant() const;
  // Whether its one output is a score for each class.
  bool is_classifier() const;
  // By tensor: how many inputs of nodes it is, counting each of sinks() as one.
  std::vector<std::size_t> count_uses() const;
  // By tensor: the one whose memory it is, through any reshapes and stores of states.
  std::vector<TensorId> find_owners() const;
};

// Makes an input a state that starts at zero, and then takes an output's value. Both are indices.
void feed_back(Graph& graph, std::size_t output, std::size_t input);

// A line for each node, for people to read.
std::string to_string(const Graph& graph);

}  // namespace rvdla::compiler
