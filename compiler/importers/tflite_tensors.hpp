#pragma once

// The tensors of a TensorFlow Lite subgraph: what the file says of each, and the values that
// operators have given them.

#include <map>
#include <variant>

#include "compiler/importers/builder.hpp"
#include "spec/tflite_generated.h"

namespace rvdla::compiler {

Dims dims_of(const flatbuffers::Vector<std::int32_t>* vector);
std::string name_of(const tflite::Tensor& tensor);
// Such as "INT8".
std::string name_of(tflite::TensorType type);

template <typename T>
const T& item(const Builder& builder, const flatbuffers::Vector<flatbuffers::Offset<T>>* table,
              std::int64_t index, std::string_view what) {
  builder.require(table != nullptr && index >= 0 && index < table->size(), "there is no {} {}",
                  what, index);
  return *table->Get(index);
}

// In row-major order, if the value is a constant.
std::optional<std::vector<float>> known_values(Builder& builder, const Value& value);

// What the file says of a tensor.
struct TfliteTensor {
  std::string name;
  tflite::TensorType type = tflite::TensorType::FLOAT32;
  Dims dims;
  Dims signature;  // The same, with kOpenSize for each size that is open.
  bool is_variable = false;
  std::vector<float> scales;
  Dims zero_points;  // One for each scale.
  std::int64_t scale_axis = 0;
  std::string_view data;

  bool is_real() const;
  // Of 16 bits or fewer. Without a scale, its steps are 1.
  bool is_quantised() const;
  // Wider integers, and booleans.
  bool is_plain() const;
  std::uint32_t host_type() const;
};

// An array with no elements, which the graph cannot hold.
struct EmptyArray {
  Dims dims;
};
// The handle of a variable.
struct Resource {
  std::string name;
};
using TfliteOperand = std::variant<Value, EmptyArray, Resource>;

class TfliteTensors {
 public:
  TfliteTensors(const tflite::Model& model, const tflite::SubGraph& graph, Builder& builder)
      : model_(model), graph_(graph), builder_(builder) {}

  const tflite::Tensor& stated(std::int64_t index) const {
    return item(builder_, graph_.tensors(), index, "tensor");
  }
  Dims stated_dims(std::int64_t index) const { return dims_of(stated(index).shape()); }
  const TfliteTensor& described(std::int64_t index) const;
  // Nothing for reals.
  std::optional<Format> format(std::int64_t index) const;

  // Gives a computed value the format that the model states, and checks its shape.
  void define(std::int64_t index, Value value);
  void define(std::int64_t index, const Dims& integers);
  void define_operand(std::int64_t index, const TfliteOperand& operand);
  // Any value of the stated shape, for an operator that was refused.
  void stand_in_for(std::int64_t index);
  bool is_defined(std::int64_t index) const { return operands_.count(index) != 0; }
  // For running the subgraph again.
  void forget_values() { operands_.clear(); }
  // Stated shapes hold only while the inputs have theirs.
  void stop_checking_shapes() { checks_shapes_ = false; }

  // Computed, or else constant.
  TfliteOperand operand(std::int64_t index);
  Value value(std::int64_t index);
  // A constant's values, with no format.
  Value reals(std::int64_t index);
  // Of a constant, or of what was computed from constants and shapes alone.
  Dims integers(std::int64_t index) const;

 private:
  std::string_view data_of(const TfliteTensor& source, std::size_t element_bits) const;
  Dims elements_of(const TfliteTensor& source) const;
  std::vector<float> reals_of(const TfliteTensor& source) const;
  // -1 if there is one scale for all.
  std::int64_t scale_axis_of(const TfliteTensor& source) const;
  Value constant(std::int64_t index);

  const tflite::Model& model_;
  const tflite::SubGraph& graph_;
  Builder& builder_;
  bool checks_shapes_ = true;
  mutable std::map<std::int64_t, TfliteTensor> described_;
  std::map<std::int64_t, TfliteOperand> operands_;
  std::set<std::int64_t> stand_ins_;
  std::map<std::int64_t, Value> constants_;
  std::map<std::int64_t, Value> reals_;
};

}  // namespace rvdla::compiler
