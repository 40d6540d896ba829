// The operators that are supported. docs/tflite.md lists them, and a test holds it to this table.

#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

using Options = tflite::BuiltinOptions;

constexpr Translator kTranslators[] = {
    // Weights
    {Code::CONV_2D, convolution, Options::Conv2DOptions},
    {Code::DEPTHWISE_CONV_2D, convolution, Options::DepthwiseConv2DOptions},
    {Code::TRANSPOSE_CONV, transposed_convolution, Options::TransposeConvOptions},
    {Code::FULLY_CONNECTED, fully_connected, Options::FullyConnectedOptions},
    {Code::BATCH_MATMUL, batch_matmul, Options::BatchMatMulOptions},

    // Images
    {Code::MAX_POOL_2D, pool, Options::Pool2DOptions, RVDLA_POOL_MAX},
    {Code::AVERAGE_POOL_2D, pool, Options::Pool2DOptions, RVDLA_POOL_AVERAGE},
    {Code::L2_POOL_2D, l2_pool, Options::Pool2DOptions},
    {Code::LOCAL_RESPONSE_NORMALIZATION, local_response,
     Options::LocalResponseNormalizationOptions},
    {Code::RESIZE_BILINEAR, resize_bilinear, Options::ResizeBilinearOptions},
    {Code::RESIZE_NEAREST_NEIGHBOR, resize_nearest, Options::ResizeNearestNeighborOptions},
    {Code::DEPTH_TO_SPACE, move_depth, Options::DepthToSpaceOptions},
    {Code::SPACE_TO_DEPTH, move_depth, Options::SpaceToDepthOptions},
    {Code::SPACE_TO_BATCH_ND, space_to_batch},
    {Code::BATCH_TO_SPACE_ND, batch_to_space},

    // Arithmetic
    {Code::ADD, add_or_subtract, Options::AddOptions, RVDLA_KERNEL_ELTWISE_ADD},
    {Code::SUB, add_or_subtract, Options::SubOptions, RVDLA_KERNEL_ELTWISE_SUB},
    {Code::MUL, multiply, Options::MulOptions},
    {Code::DIV, divide, Options::DivOptions},
    {Code::ADD_N, add_all},
    {Code::SQUARED_DIFFERENCE, squared_difference},
    {Code::MINIMUM, extreme, {}, RVDLA_KERNEL_ELTWISE_MIN},
    {Code::MAXIMUM, extreme, {}, RVDLA_KERNEL_ELTWISE_MAX},
    {Code::POW, real_binary, {}, RVDLA_BINARY_POW},
    {Code::ATAN2, real_binary, {}, RVDLA_BINARY_ATAN2},
    {Code::FLOOR_MOD, real_binary, {}, RVDLA_BINARY_FLOOR_MOD},
    {Code::FLOOR_DIV, floor_divide},

    // Logic
    {Code::EQUAL, compare, {}, RVDLA_BINARY_EQUAL},
    {Code::NOT_EQUAL, compare, {}, RVDLA_BINARY_NOT_EQUAL},
    {Code::LESS, compare, {}, RVDLA_BINARY_LESS},
    {Code::LESS_EQUAL, compare, {}, RVDLA_BINARY_LESS_EQUAL},
    {Code::GREATER, compare, {}, RVDLA_BINARY_LESS},
    {Code::GREATER_EQUAL, compare, {}, RVDLA_BINARY_LESS_EQUAL},
    {Code::LOGICAL_AND, real_binary, {}, RVDLA_BINARY_MIN},
    {Code::LOGICAL_OR, real_binary, {}, RVDLA_BINARY_MAX},
    {Code::LOGICAL_NOT, logical_not},
    {Code::SELECT, select},
    {Code::SELECT_V2, select},

    // Conversions
    {Code::QUANTIZE, quantise},
    {Code::DEQUANTIZE, dequantise},
    {Code::CAST, cast, Options::CastOptions},

    // Activations
    {Code::RELU, relu},
    {Code::RELU6, relu},
    {Code::RELU_N1_TO_1, relu},
    {Code::RELU_0_TO_1, relu},
    {Code::LEAKY_RELU, leaky_relu, Options::LeakyReluOptions},
    {Code::PRELU, prelu},
    {Code::LOGISTIC, squash, {}, RVDLA_KERNEL_SIGM},
    {Code::TANH, squash, {}, RVDLA_KERNEL_TANH},
    {Code::HARD_SWISH, hard_swish},
    {Code::ELU, curve, {}, RVDLA_FUNCTION_ELU},
    {Code::GELU, curve, Options::GeluOptions, RVDLA_FUNCTION_GELU},

    // Functions
    {Code::ABS, absolute},
    {Code::EXP, curve, {}, RVDLA_FUNCTION_EXP},
    {Code::LOG, curve, {}, RVDLA_FUNCTION_LOG},
    {Code::RSQRT, reciprocal_root, {}, RVDLA_FUNCTION_RSQRT},
    {Code::SQRT, real_function, {}, RVDLA_FUNCTION_SQRT},
    {Code::SQUARE, real_function, {}, RVDLA_FUNCTION_SQUARE},
    {Code::NEG, real_function, {}, RVDLA_FUNCTION_NEG},
    {Code::SIGN, real_function, {}, RVDLA_FUNCTION_SIGN},
    {Code::SIN, real_function, {}, RVDLA_FUNCTION_SIN},
    {Code::COS, real_function, {}, RVDLA_FUNCTION_COS},
    {Code::FLOOR, real_function, {}, RVDLA_FUNCTION_FLOOR},
    {Code::CEIL, real_function, {}, RVDLA_FUNCTION_CEIL},
    {Code::ROUND, real_function, {}, RVDLA_FUNCTION_ROUND},

    // Reductions
    {Code::MEAN, sum_or_mean, Options::ReducerOptions, RVDLA_REDUCTION_MEAN},
    {Code::SUM, sum_or_mean, Options::ReducerOptions, RVDLA_REDUCTION_SUM},
    {Code::REDUCE_PROD, reduce_product, Options::ReducerOptions},
    {Code::REDUCE_MAX, reduce_extreme, Options::ReducerOptions, RVDLA_REDUCTION_MAX},
    {Code::REDUCE_MIN, reduce_extreme, Options::ReducerOptions, RVDLA_REDUCTION_MIN},
    {Code::REDUCE_ANY, reduce_extreme, Options::ReducerOptions, RVDLA_REDUCTION_MAX},
    {Code::REDUCE_ALL, reduce_extreme, Options::ReducerOptions, RVDLA_REDUCTION_MIN},
    {Code::ARG_MAX, position_of_extreme, Options::ArgMaxOptions, RVDLA_REDUCTION_MAX},
    {Code::ARG_MIN, position_of_extreme, Options::ArgMinOptions, RVDLA_REDUCTION_MIN},
    {Code::SOFTMAX, softmax, Options::SoftmaxOptions},
    {Code::LOG_SOFTMAX, log_of_softmax},
    {Code::L2_NORMALIZATION, l2_normalise, Options::L2NormOptions},

    // Shapes
    {Code::RESHAPE, reshape, Options::ReshapeOptions},
    {Code::SQUEEZE, squeeze, Options::SqueezeOptions},
    {Code::EXPAND_DIMS, expand_dims},
    {Code::TRANSPOSE, transpose},
    {Code::BROADCAST_TO, broadcast_to},
    {Code::TILE, tile},
    {Code::SHAPE, shape, Options::ShapeOptions},
    {Code::RANK, rank},
    {Code::BROADCAST_ARGS, broadcast_shapes},
    {Code::FILL, fill},
    {Code::ZEROS_LIKE, zeros_like},
    {Code::RANGE, range},
    {Code::ONE_HOT, one_hot, Options::OneHotOptions},

    // Slices
    {Code::SLICE, slice},
    {Code::STRIDED_SLICE, strided_slice, Options::StridedSliceOptions},
    {Code::SPLIT, split, Options::SplitOptions},
    {Code::SPLIT_V, split_by_sizes, Options::SplitVOptions},
    {Code::UNPACK, unpack, Options::UnpackOptions},
    {Code::REVERSE_V2, reverse},
    {Code::GATHER, gather, Options::GatherOptions},
    {Code::GATHER_ND, gather_nd},
    {Code::EMBEDDING_LOOKUP, look_up},

    // Joins
    {Code::CONCATENATION, concatenate, Options::ConcatenationOptions},
    {Code::PACK, pack, Options::PackOptions},
    {Code::PAD, pad},
    {Code::PADV2, pad},
    {Code::MIRROR_PAD, pad, Options::MirrorPadOptions},
    {Code::DYNAMIC_UPDATE_SLICE, update_slice},

    // Recurrent layers
    {Code::LSTM, lstm, Options::LSTMOptions},
    {Code::UNIDIRECTIONAL_SEQUENCE_LSTM, lstm, Options::UnidirectionalSequenceLSTMOptions},
    {Code::RNN, rnn, Options::RNNOptions},
    {Code::UNIDIRECTIONAL_SEQUENCE_RNN, rnn, Options::SequenceRNNOptions},
    {Code::SVDF, svdf, Options::SVDFOptions},

    // Control
    {Code::VAR_HANDLE, variable_handle, Options::VarHandleOptions},
    {Code::READ_VARIABLE, read_variable},
    {Code::ASSIGN_VARIABLE, assign_variable},
    {Code::CALL_ONCE, call_once, Options::CallOnceOptions},
    {Code::IF, branch, Options::IfOptions},
    {Code::WHILE, loop, Options::WhileOptions},

    // Custom
    {Code::CUSTOM, detections, {}, 0, "TFLite_Detection_PostProcess"},
};

}  // namespace

const Translator* find_translator(Code code, std::string_view name) {
  for (const Translator& row : kTranslators) {
    if (row.code == code && (code != Code::CUSTOM || row.custom_name == name)) return &row;
  }
  return nullptr;
}

}  // namespace rvdla::compiler::lite
