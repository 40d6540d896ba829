#pragma once

// The functions that turn operators into nodes. tflite_table.cpp says which takes which.

#include "compiler/importers/tflite_operator.hpp"

namespace rvdla::compiler::lite {

// Null for an operator that is not supported. `name` matters only for a custom one.
const Translator* find_translator(Code code, std::string_view name);

// tflite_weights.cpp
Results convolution(Operator& op);
Results transposed_convolution(Operator& op);
Results fully_connected(Operator& op);
Results batch_matmul(Operator& op);
// If a BATCH_TO_SPACE_ND ends what converters write for a dilated convolution, that convolution.
std::optional<Value> as_dilated_convolution(Operator& op);
// Of the options padding, stride_h and stride_w.
WindowAxes window_axes(Operator& op, std::int64_t height, std::int64_t width);

// tflite_images.cpp
Results pool(Operator& op);
Results l2_pool(Operator& op);
Results local_response(Operator& op);
Results resize_bilinear(Operator& op);
Results resize_nearest(Operator& op);
Results move_depth(Operator& op);
Results space_to_batch(Operator& op);
Results batch_to_space(Operator& op);

// tflite_arithmetic.cpp
Results add_or_subtract(Operator& op);
Results multiply(Operator& op);
Results divide(Operator& op);
Results add_all(Operator& op);
Results squared_difference(Operator& op);
Results extreme(Operator& op);
Results real_binary(Operator& op);
Results floor_divide(Operator& op);
Results compare(Operator& op);
Results logical_not(Operator& op);
Results select(Operator& op);
Results quantise(Operator& op);
Results dequantise(Operator& op);
Results cast(Operator& op);

// tflite_functions.cpp
Results real_function(Operator& op);
Results curve(Operator& op);
Results squash(Operator& op);
Results relu(Operator& op);
Results leaky_relu(Operator& op);
Results prelu(Operator& op);
Results absolute(Operator& op);
Results reciprocal_root(Operator& op);
Results hard_swish(Operator& op);
// The knots of a 16-bit softmax: those of exp, and then of its reciprocal.
Value softmax_knots(Builder& build);

// tflite_reductions.cpp
Results sum_or_mean(Operator& op);
Results reduce_product(Operator& op);
Results reduce_extreme(Operator& op);
Results position_of_extreme(Operator& op);
Results softmax(Operator& op);
Results log_of_softmax(Operator& op);
Results l2_normalise(Operator& op);

// tflite_shapes.cpp
Results reshape(Operator& op);
Results squeeze(Operator& op);
Results expand_dims(Operator& op);
Results transpose(Operator& op);
Results broadcast_to(Operator& op);
Results tile(Operator& op);
Results shape(Operator& op);
Results rank(Operator& op);
Results broadcast_shapes(Operator& op);
Results fill(Operator& op);
Results zeros_like(Operator& op);
Results range(Operator& op);
Results one_hot(Operator& op);

// tflite_slices.cpp
Results slice(Operator& op);
Results strided_slice(Operator& op);
Results split(Operator& op);
Results split_by_sizes(Operator& op);
Results unpack(Operator& op);
Results reverse(Operator& op);
Results gather(Operator& op);
Results gather_nd(Operator& op);
Results look_up(Operator& op);

// tflite_joins.cpp
Results concatenate(Operator& op);
Results pack(Operator& op);
Results pad(Operator& op);
Results update_slice(Operator& op);

// tflite_lstm.cpp and tflite_recurrent.cpp
Results lstm(Operator& op);
Results rnn(Operator& op);
Results svdf(Operator& op);
// Of the option fused_activation_function, which here may also be tanh.
rvdla_function_config recurrent_activation(Operator& op);
// A matrix of int8 weights, and what takes an input's zero point out of each row's sum.
struct IntegerMatrix {
  std::string elements;
  std::vector<std::int32_t> offsets;
  float scale = 1;
};
IntegerMatrix integer_matrix(Operator& op, std::size_t position, const Dims& dims,
                             std::int32_t zero_point);
// A constant's integers, or zeros if it is absent.
std::vector<std::int32_t> integer_vector(Operator& op, std::size_t position, std::int64_t size,
                                         Type type);

// tflite_control.cpp
Results variable_handle(Operator& op);
Results read_variable(Operator& op);
Results assign_variable(Operator& op);
Results call_once(Operator& op);
Results branch(Operator& op);
Results loop(Operator& op);

// tflite_detection.cpp
Results detections(Operator& op);

}  // namespace rvdla::compiler::lite
