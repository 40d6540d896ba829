#pragma once

// The formats in which a node's kernel takes and gives its operands.

#include "compiler/passes/compilation.hpp"

namespace rvdla::compiler {

struct RunningFormats {
  std::vector<std::optional<Format>> inputs;  // None for a constant, which can be given any.
  Format output;
};

// The first of these that a node can do:
//   1. run in the formats that the model states, if that gives the model's own results;
//   2. run in the type that was chosen for what the model leaves open;
//   3. run in f32.
class FormatRules {
 public:
  // Before any format has been chosen.
  explicit FormatRules(const Compilation& compilation);

  // For an input or a state that has none.
  Format for_source(TensorId id) const;
  // The node's inputs have their formats by now, and its output has one only if that is stated.
  RunningFormats choose(const Node& node) const;
  // Whether the node has an operand that 16 bits cannot hold.
  bool is_wide(const Node& node) const;

 private:
  RunningFormats as_given(const Node& node) const;
  RunningFormats as_they_come(const Node& node) const;
  RunningFormats in_type(const Node& node, std::uint32_t type) const;
  Format converted(TensorId id, std::uint32_t type) const;
  Format for_output(const Node& node, const RunningFormats& running, std::uint32_t type) const;

  bool inputs_are(const Node& node, std::uint32_t type) const;
  bool can_run_as_stated(const Node& node) const;
  bool can_run_in_open_type(const Node& node) const;
  bool gives_the_models_results(const Node& node) const;
  bool has_kernel_for(const Node& node, const RunningFormats& running) const;

  const Compilation& compilation_;
  const Graph& graph_;
  std::uint32_t open_type_;
  std::vector<bool> stated_;  // By tensor.
};

// The fx16 format that holds all the range of one with a scale.
Format widened(const Format& format);

}  // namespace rvdla::compiler
