#pragma once

// The tensors of a TensorFlow Lite model: what the file says of each, and the values that operators
// have given them.

#include <map>

#include "compiler/importers/builder.hpp"
#include "spec/tflite_generated.h"

namespace rvdla::compiler {

Dims dims_of(const flatbuffers::Vector<std::int32_t>* vector);
std::string name_of(const tflite::Tensor& tensor);

template <typename T>
const T& item(const Builder& builder, const flatbuffers::Vector<flatbuffers::Offset<T>>* table,
              std::int64_t index, std::string_view what) {
  builder.require(table != nullptr && index >= 0 && index < table->size(), "there is no {} {}",
                  what, index);
  return *table->Get(index);
}

class TfliteTensors {
 public:
  TfliteTensors(const tflite::Model& model, const tflite::SubGraph& graph, Builder& builder)
      : model_(model), graph_(graph), builder_(builder) {}

  const tflite::Tensor& stated(std::int64_t index) const {
    return item(builder_, graph_.tensors(), index, "tensor");
  }
  Dims stated_dims(std::int64_t index) const { return dims_of(stated(index).shape()); }

  // Gives a computed value the shape and format that the model states.
  void define(std::int64_t index, Value value);
  // For a shape, which is worked out while compiling.
  void define(std::int64_t index, Dims integers) { integers_[index] = std::move(integers); }
  // Any value of the stated shape, for an operator that was refused.
  void stand_in_for(std::int64_t index);
  bool is_defined(std::int64_t index) const { return values_.count(index) != 0; }

  // Computed, or else constant.
  Value value(std::int64_t index);
  Dims integers(std::int64_t index) const;

 private:
  struct Quantisation {
    std::vector<float> scales;
    std::vector<std::int64_t> zero_points;
    std::int64_t axis;
  };

  std::string_view data_of(const tflite::Tensor& source, std::size_t element_bytes) const;
  Quantisation quantisation_of(const tflite::Tensor& source) const;
  Value constant(const tflite::Tensor& source);

  const tflite::Model& model_;
  const tflite::SubGraph& graph_;
  Builder& builder_;
  std::map<std::int64_t, Value> values_;
  std::map<std::int64_t, Dims> integers_;
};

}  // namespace rvdla::compiler
