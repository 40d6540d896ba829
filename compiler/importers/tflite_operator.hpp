#pragma once

// One operator of a TensorFlow Lite model, as its translator sees it.

#include <memory>

#include "compiler/importers/tflite_fields.hpp"
#include "compiler/importers/tflite_tensors.hpp"

namespace rvdla::compiler::lite {

using Code = tflite::BuiltinOperator;
using Type = tflite::TensorType;
using Results = std::vector<TfliteOperand>;

class Interpreter;
class Operator;

struct Subgraph {
  std::size_t number = 0;
  TfliteTensors tensors;
  std::map<std::int64_t, std::shared_ptr<Operator>> producers{};  // By tensor.
  bool is_running = false;
};

// A row of the table of operators.
struct Translator {
  Code code;
  Results (*translate)(Operator&);
  tflite::BuiltinOptions options = tflite::BuiltinOptions::NONE;
  std::uint32_t variant = 0;  // Tells apart the operators that share a function.
  std::string_view custom_name{};
};

class Operator {
 public:
  // `table` is the file's Operator.
  Operator(Interpreter& owner, Subgraph& subgraph, const Translator& row, const void* table);
  // Translates it, refuses what that left unread, and defines its outputs.
  void run();

  Interpreter& interpreter;
  Builder& build;
  const Code code;
  const std::uint32_t variant;
  Fields fields;
  Fields options;

  // Operands go by their position.
  std::size_t inputs() const { return inputs_.size(); }
  std::size_t outputs() const { return outputs_.size(); }
  bool has(std::size_t position) const { return position < inputs() && inputs_[position] >= 0; }
  const TfliteTensor& stated(std::size_t position) const;
  const TfliteTensor& result(std::size_t position = 0) const;
  // Nothing for reals.
  std::optional<Format> format_if_any(std::size_t position) const;
  std::optional<Format> result_format_if_any(std::size_t position = 0) const;
  // These require a scale.
  Format format(std::size_t position) const;
  Format result_format() const;
  Format intermediate_format(std::size_t position);
  bool is_quantised() const { return result().is_quantised(); }
  // Null if no operator of this subgraph wrote the input.
  Operator* producer(std::size_t position) const;

  // Of any type.
  TfliteOperand operand(std::size_t position);
  Value any(std::size_t position);
  Dims dims(std::size_t position);
  // For arithmetic: of the result's type, and with a scale if that is quantised. Reals that were
  // dequantised are held as f32, so that the arithmetic on them is not that of integers.
  Value input(std::size_t position);
  // The same for a function of one element, which can still be a table.
  Value argument(std::size_t position);
  // For moves, which copy elements as they are: of the result's type, and in its format.
  Value raw(std::size_t position, std::size_t result_position = 0);
  // For arithmetic on elements as they are.
  Value raw_or_real(std::size_t position) {
    return is_quantised() ? raw(position) : input(position);
  }
  // With no format, if it is a constant.
  Value reals(std::size_t position);
  // A constant's own integers.
  Dims elements(std::size_t position) const;
  // Sizes, axes and indices, limited to 32 bits.
  Dims integers(std::size_t position) const;
  std::int64_t integer(std::size_t position) const;
  void require_type(std::size_t position, Type type) const;
  void require_rank(const Value& value, std::int64_t rank) const;

  // For an input that the operator also writes.
  void update(std::size_t position, const Value& next);

  // Of the option fused_activation_function. The first refuses what is no ReLU.
  Range activation_range();
  Value activated(const Value& x);

 private:
  std::int64_t input_index(std::size_t position) const;
  std::int64_t output_index(std::size_t position) const;
  Format scaled_format(std::int64_t index) const;
  std::string variable_key(std::size_t position) const;

  Subgraph& subgraph_;
  TfliteTensors& tensors_;
  Results (*translate_)(Operator&);
  Dims inputs_;
  Dims outputs_;
};

// Of reals: in f32, if they are still held as integers.
Value dequantised(Builder& build, const Value& value);
// What `value` stands for if its elements are taken in another format of the same type.
Value relabelled(Builder& build, const Value& value, const std::optional<Format>& from,
                 const std::optional<Format>& to);

}  // namespace rvdla::compiler::lite
