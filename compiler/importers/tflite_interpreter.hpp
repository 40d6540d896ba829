#pragma once

// Goes through a TensorFlow Lite model's operators in the order in which they would run, and adds
// their nodes to a Builder. Branches are chosen and loops are unrolled on the way.

#include "compiler/importers/tflite_operator.hpp"

namespace rvdla::compiler::lite {

// What the model keeps from one input to the next. Elements go in and out as they are, whatever
// format each side states.
class Variables {
 public:
  explicit Variables(Builder& builder) : builder_(builder) {}

  // One that has no initial value starts as zeros of this shape.
  Value read(const std::string& name, const Dims& dims, const std::optional<Format>& format);
  void assign(const std::string& name, const Value& value, const std::optional<Format>& format);
  // While this is on, what is assigned is an initial value.
  void set_initialising(bool initialising) { initialising_ = initialising; }
  // Makes the last values the next inference's first.
  void finish();

 private:
  struct Held {
    Value value;
    std::optional<Format> format;
  };
  struct Variable {
    std::optional<Held> initial;
    std::optional<Held> state;
    std::optional<Held> current;
  };

  Held add_state(const std::string& name, const std::optional<Held>& initial, const Dims& dims,
                 const std::optional<Format>& format);

  Builder& builder_;
  bool initialising_ = false;
  std::map<std::string, Variable> variables_;
};

class Interpreter {
 public:
  // The model has been verified.
  Interpreter(const std::string& bytes, const std::string& path);

  Graph import(const ImportOptions& options);

  Builder& builder() { return builder_; }
  Variables& variables() { return variables_; }
  bool has_refused() const { return has_refused_; }
  // Runs another subgraph. What passes must have the formats that each side states.
  Results call(std::int64_t number, const Results& arguments);

 private:
  Subgraph& subgraph(std::int64_t number);
  const tflite::SubGraph& stated(const Subgraph& graph) const;
  void add_inputs(Subgraph& graph, const ImportOptions& options);
  void add_outputs(Subgraph& graph);
  void run(Subgraph& graph);
  void run(Subgraph& graph, std::size_t index, const tflite::Operator& each);
  void verify_options(const tflite::Operator& each) const;
  void count_step();

  const std::string& bytes_;
  const std::string& path_;
  const tflite::Model& model_;
  Builder builder_;
  Variables variables_{builder_};
  std::map<std::int64_t, Subgraph> subgraphs_;
  std::size_t steps_ = 0;
  std::size_t depth_ = 0;
  Refusals refusals_;
  bool has_refused_ = false;
};

}  // namespace rvdla::compiler::lite
