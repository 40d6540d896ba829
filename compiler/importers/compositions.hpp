#pragma once

// Operators that several formats have, and that are made of the Builder's own.

#include "compiler/importers/builder.hpp"

namespace rvdla::compiler {

// Which varies more slowly along the channels of the deep image: the place in the block, as in
// TensorFlow and ONNX's DCR, or the channel of the wide image, as in PyTorch and ONNX's CRD.
enum class DepthOrder : std::uint8_t { PlaceFirst, ChannelFirst };

// Images are [batch][y][x][channel]. These are moves, so they keep the format.
Value depth_to_space(Builder& build, const Value& image, std::int64_t block,
                     DepthOrder order = DepthOrder::PlaceFirst);
Value space_to_depth(Builder& build, const Value& image, std::int64_t block);

// Through the function's own integer kernel, if it has one.
Value apply_function(Builder& build, const rvdla_function_config& function, const Value& x);

// The int32 positions of the `count` elements that are nearest the MAX or MIN, best first.
Value top_positions(Builder& build, std::uint32_t reduction, const Value& x, std::int64_t along,
                    std::int64_t count);

Value log_softmax(Builder& build, const Value& x, std::int64_t along);

// (x - mean) / sqrt(variance + epsilon). The statistics keep their axes, with a size of 1.
struct Normalised {
  Value value;
  Value mean;
  Value inverse_deviation;
};
Normalised layer_normalisation(Builder& build, const Value& x, const Dims& axes, float epsilon);

// One direction of a recurrent layer, on reals. Weights and biases have `units` rows for each gate:
//
//   LSTM  input, output, forget, candidate
//   GRU   update, reset, candidate
//   RNN   the one
struct RecurrentLayer {
  std::uint32_t cell = RVDLA_CELL_LSTM;  // A CELL value.
  Value input_weights;                   // [gates * units][inputs]
  Value recurrent_weights;               // [gates * units][units]
  std::optional<Value> input_bias;       // [gates * units]
  std::optional<Value> recurrent_bias;   // [gates * units]
  std::optional<Value> peepholes;        // [3 * units], for an LSTM's first three gates.

  rvdla_function_config gate{RVDLA_FUNCTION_SIGMOID, 0, 0};
  rvdla_function_config candidate{RVDLA_FUNCTION_TANH, 0, 0};  // Also an RNN's activation.
  rvdla_function_config output{RVDLA_FUNCTION_TANH, 0, 0};     // Of an LSTM's cell state.
  // Bounds on the magnitude of each gate's sum, and of an LSTM's cell state. 0 is no bound.
  float sum_limit = 0;
  float cell_limit = 0;
  bool forgets_what_enters = false;  // An LSTM's forget gate is 1 minus its input gate.
  bool reversed = false;
};

// Each is [batch][units]. One that is absent is zero, and only an LSTM has a cell state.
struct RecurrentState {
  std::optional<Value> hidden;
  std::optional<Value> cell;
};

struct RecurrentResult {
  Value sequence;  // [steps][batch][units], in the order of the input.
  RecurrentState last;
};

// x is [steps][batch][inputs]. Its product with the input weights is one layer. A short sequence is
// then unrolled, so that the accelerator takes the recurrent weights too; a long one, or one with
// few weights, is a loop in f32 on the core.
RecurrentResult recurrent(Builder& build, const RecurrentLayer& layer, const Value& x,
                          const RecurrentState& first);

}  // namespace rvdla::compiler
