#include "compiler/importers/tflite.hpp"

#include <fmt/format.h>

#include <map>

#include "compiler/importers/builder.hpp"
#include "spec/tflite_generated.h"
#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

using Code = tflite::BuiltinOperator;
using Type = tflite::TensorType;

// The verifier checks that a vector lies within the file, but not that wide elements are aligned.
template <typename T>
std::vector<T> vector_of(const flatbuffers::Vector<T>* vector) {
  if (vector == nullptr) return {};
  return values_of<T>({reinterpret_cast<const char*>(vector->Data()), vector->size() * sizeof(T)});
}

Dims dims_of(const flatbuffers::Vector<std::int32_t>* vector) {
  const std::vector<std::int32_t> sizes = vector_of(vector);
  return {sizes.begin(), sizes.end()};
}

std::string name_of(const tflite::Tensor& tensor) {
  return tensor.name() != nullptr ? tensor.name()->str() : "";
}

class Importer {
 public:
  Importer(const tflite::Model& model, const std::string& path)
      : model_(model), path_(path), builder_(path) {
    builder_.require(model.version() == 3,
                     "it has version {} of TensorFlow Lite's schema, and rvdla reads version 3",
                     model.version());
    graph_ = &item(model.subgraphs(), 0, "subgraph");
  }

  Graph import() {
    const Dims inputs = dims_of(graph_->inputs());
    const Dims outputs = dims_of(graph_->outputs());
    const std::size_t count = graph_->operators() != nullptr ? graph_->operators()->size() : 0;
    builder_.require(count <= kMaxNodes, "it has {} operators, and the limit is {}", count,
                     kMaxNodes);
    builder_.require(inputs.size() == 1 && outputs.size() == 1,
                     "it has {} inputs and {} outputs, and rvdla runs models with one of each",
                     inputs.size(), outputs.size());
    try {
      define(inputs[0], builder_.input(dims_of(tensor(inputs[0]).shape()), false));
    } catch (const Unsupported& cause) {
      throw InputError("{}: its input is not supported: {}", path_, cause.what());
    }
    for (std::size_t index = 0; index < count; ++index) add_operator(index);
    refusals_.throw_if_any(path_);
    builder_.require(values_.count(outputs[0]) != 0, "no operator writes its output");
    return builder_.finish(values_.at(inputs[0]), values_.at(outputs[0]));
  }

 private:
  template <typename T>
  const T& item(const flatbuffers::Vector<flatbuffers::Offset<T>>* table, std::int64_t index,
                std::string_view what) const {
    builder_.require(table != nullptr && index >= 0 && index < table->size(), "there is no {} {}",
                     what, index);
    return *table->Get(index);
  }

  const tflite::Tensor& tensor(std::int64_t index) const {
    return item(graph_->tensors(), index, "tensor");
  }

  std::string_view data_of(const tflite::Tensor& source, std::size_t element_bytes) const {
    const tflite::Buffer& buffer = item(model_.buffers(), source.buffer(), "buffer");
    if (buffer.offset() > 1 || source.sparsity() != nullptr)
      throw Unsupported("a constant is sparse, or lies outside the FlatBuffer");
    const std::size_t bytes = buffer.data() != nullptr ? buffer.data()->size() : 0;
    const std::uint64_t expected = builder_.count(dims_of(source.shape())) * element_bytes;
    builder_.require(bytes != 0, "nothing has written tensor \"{}\"", printable(name_of(source)));
    builder_.require(bytes == expected, "tensor \"{}\" has {} bytes, but its shape needs {}",
                     printable(name_of(source)), bytes, expected);
    return {reinterpret_cast<const char*>(buffer.data()->data()), bytes};
  }

  static Unsupported unsupported_type(const tflite::Tensor& source) {
    const std::string name = tflite::EnumNameTensorType(source.type());
    return Unsupported("a tensor is of type " +
                       (name.empty() ? std::to_string(static_cast<int>(source.type())) : name));
  }

  struct Quantisation {
    std::vector<float> scales;
    std::vector<std::int64_t> zero_points;
    std::int64_t axis;
  };

  Quantisation quantisation_of(const tflite::Tensor& source) const {
    const tflite::QuantizationParameters* stated = source.quantization();
    builder_.require(stated != nullptr && stated->scale() != nullptr &&
                         stated->scale()->size() != 0 && stated->details_type() == 0,
                     "tensor \"{}\" has no scale", printable(name_of(source)));
    Quantisation result{vector_of(stated->scale()), vector_of(stated->zero_point()),
                        stated->quantized_dimension()};
    result.zero_points.resize(result.scales.size());
    for (std::size_t i = 0; i < result.scales.size(); ++i) {
      builder_.require(result.scales[i] > 0 && std::isfinite(result.scales[i]) &&
                           result.zero_points[i] >= INT8_MIN && result.zero_points[i] <= UINT8_MAX,
                       "tensor \"{}\" has a scale or zero point that is out of range",
                       printable(name_of(source)));
    }
    return result;
  }

  // Gives a computed value what the model says of its tensor.
  void define(std::int64_t index, Value value) {
    const tflite::Tensor& stated = tensor(index);
    const Dims dims = dims_of(stated.shape());
    builder_.require(builder_.count(dims) == builder_.count(value.dims) &&
                         (dims.size() != value.dims.size() || dims == value.dims),
                     "its output should be ({}), but the model says ({})",
                     fmt::join(value.dims, ", "), fmt::join(dims, ", "));
    value = builder_.reshape(value, dims);
    value.host_type = RVDLA_HOST_TYPE_FLOAT32;
    if (stated.type() == Type::INT8 || stated.type() == Type::UINT8) {
      const bool is_unsigned = stated.type() == Type::UINT8;
      const Quantisation format = quantisation_of(stated);
      value = builder_.quantised(
          value, Format::sa8(format.scales[0], static_cast<std::int32_t>(format.zero_points[0]) +
                                                   is_unsigned * INT8_MIN));
      value.host_type = is_unsigned ? RVDLA_HOST_TYPE_UINT8 : RVDLA_HOST_TYPE_INT8;
    } else if (stated.type() != Type::FLOAT32) {
      throw unsupported_type(stated);
    }
    builder_.require(values_.emplace(index, value).second, "tensor {} is written twice", index);
  }

  Value constant(const tflite::Tensor& source) {
    const Dims dims = dims_of(source.shape());
    if (source.type() == Type::FLOAT32)
      return builder_.constant(dims, values_of<float>(data_of(source, sizeof(float))));
    const bool is_bias = source.type() == Type::INT32;
    const bool is_unsigned = source.type() == Type::UINT8;
    if (!is_bias && !is_unsigned && source.type() != Type::INT8) throw unsupported_type(source);
    const Format raw = is_bias ? Format::int32() : Format::sa8(1, 0);
    const std::string_view data = data_of(source, raw.bytes());
    Quantisation format = quantisation_of(source);
    // Some models give a vector's scales along a fourth dimension, and boards accept that.
    if (dims.size() == 1) format.axis = 0;
    const std::size_t channels = format.scales.size();
    builder_.require(
        channels == 1 || dims[builder_.axis(format.axis, static_cast<std::int64_t>(dims.size()))] ==
                             static_cast<std::int64_t>(channels),
        "tensor \"{}\" has {} scales, which is not its size", printable(name_of(source)), channels);
    const std::int64_t axis =
        channels == 1 ? -1 : builder_.axis(format.axis, static_cast<std::int64_t>(dims.size()));
    const std::size_t stride = builder_.count({dims.begin() + axis + 1, dims.end()});

    std::vector<float> real(data.size() / raw.bytes());
    for (std::size_t i = 0; i < real.size(); ++i) {
      const std::size_t channel = i / stride % channels;
      const std::int64_t element =
          is_unsigned ? static_cast<std::uint8_t>(data[i]) : raw.element(data, i);
      real[i] = static_cast<float>(element - format.zero_points[channel]) * format.scales[channel];
    }
    Value value = builder_.constant(dims, std::move(real));
    if (is_bias) {
      builder_.tensor(value).elements = data;
    } else if (channels == 1) {
      value = builder_.quantised(
          value, Format::sa8(format.scales[0], static_cast<std::int32_t>(format.zero_points[0]) +
                                                   is_unsigned * INT8_MIN));
    } else if (format.zero_points == Dims(channels) && !is_unsigned) {
      value.scales = format.scales;
      value.scale_axis = axis;
    }
    return value;
  }

  // The operands of the operator in hand.
  bool has(std::size_t position) const {
    return position < inputs_.size() && inputs_[position] >= 0;
  }

  std::int64_t index_of(std::size_t position) const {
    builder_.require(has(position), "input {} is missing", position);
    return inputs_[position];
  }

  Value input(std::size_t position) {
    const auto found = values_.find(index_of(position));
    return found != values_.end() ? found->second : constant(tensor(inputs_[position]));
  }

  std::optional<Value> optional_input(std::size_t position) {
    return has(position) ? std::optional(input(position)) : std::nullopt;
  }

  Dims integers(std::size_t position) const {
    const tflite::Tensor& source = tensor(index_of(position));
    if (source.type() == Type::INT64)
      return values_of<std::int64_t>(data_of(source, sizeof(std::int64_t)));
    if (source.type() != Type::INT32) throw unsupported_type(source);
    const auto values = values_of<std::int32_t>(data_of(source, sizeof(std::int32_t)));
    return {values.begin(), values.end()};
  }

  template <typename Options>
  const Options& options() const {
    const auto* found = operator_->builtin_options_as<Options>();
    builder_.require(found != nullptr, "its options are missing");
    return *found;
  }

  // The activation of an operator whose options are optional.
  template <typename Options>
  Value activated(const Value& x) {
    using Function = tflite::ActivationFunctionType;
    const auto* found = operator_->builtin_options_as<Options>();
    switch (found != nullptr ? found->fused_activation_function() : Function::NONE) {
      case Function::NONE: return x;
      case Function::RELU: return builder_.clamp(x, Range::relu());
      case Function::RELU_N1_TO_1: return builder_.clamp(x, {-1, 1});
      case Function::RELU6: return builder_.clamp(x, {0, 6});
      default: throw Unsupported("its fused activation is no ReLU");
    }
  }

  template <typename Options>
  Sweeps sweeps(std::int64_t height, std::int64_t width, std::int64_t dilation_y = 1,
                std::int64_t dilation_x = 1) const {
    const auto& stated = options<Options>();
    const auto padding = stated.padding() == tflite::Padding::SAME ? Sweep::Padding::SameUpper
                                                                   : Sweep::Padding::Given;
    return {{{height, stated.stride_h(), dilation_y, 0, 0, padding},
             {width, stated.stride_w(), dilation_x, 0, 0, padding}}};
  }

  template <typename Options>
  Value convolution(const Value& weights) {
    const Value x = input(0);
    builder_.require(x.rank() == 4 && weights.rank() == 4,
                     "its input and weights need 4 dimensions");
    Convolution operation;
    operation.groups = x.dims[kChannels] / weights.dims[kChannels];
    const auto& stated = options<Options>();
    return activated<Options>(builder_.convolution(
        x, weights, optional_input(2),
        sweeps<Options>(weights.dims[kHeight], weights.dims[kWidth], stated.dilation_h_factor(),
                        stated.dilation_w_factor()),
        operation));
  }

  Value pooling(std::uint32_t kind) {
    using Options = tflite::Pool2DOptions;
    return activated<Options>(builder_.pooling(
        input(0), kind,
        sweeps<Options>(options<Options>().filter_height(), options<Options>().filter_width())));
  }

  Value fully_connected() {
    const auto* stated = operator_->builtin_options_as_FullyConnectedOptions();
    if (stated != nullptr && stated->weights_format() != 0)
      throw Unsupported("its weights are shuffled");
    const Value x = input(0);
    const Value weights = builder_.transpose(input(1), {1, 0});
    const Value rows = builder_.reshape(
        x, {static_cast<std::int64_t>(builder_.count(x.dims)) / weights.dims[0], weights.dims[0]});
    Convolution operation;
    operation.rounds_scale_product = weights.scales.empty();
    return activated<tflite::FullyConnectedOptions>(
        builder_.matmul(rows, weights, optional_input(2), operation));
  }

  Value batch_matmul() {
    const auto operand = [this](std::size_t position, bool adjoint) {
      const Value x = input(position);
      builder_.require(x.rank() >= 2, "it needs matrices");
      Dims axes = x.order;
      std::sort(axes.begin(), axes.end());
      if (adjoint) std::swap(axes.end()[-2], axes.back());
      return builder_.transpose(x, axes);
    };
    const auto* stated = operator_->builtin_options_as_BatchMatMulOptions();
    Convolution operation;
    operation.rounds_scale_product = true;
    const Value left = operand(0, stated != nullptr && stated->adj_x());
    return builder_.matmul(left, operand(1, stated != nullptr && stated->adj_y()), std::nullopt,
                           operation);
  }

  Value pad() {
    const Dims pads = integers(1);
    std::array<Dims, 2> sides;
    for (std::size_t i = 0; i < pads.size(); ++i) sides[i % 2].push_back(pads[i]);
    const std::vector<float> value =
        has(2) ? builder_.tensor(input(2)).real : std::vector<float>{0};
    if (value.size() != 1) throw Unsupported("it pads with no single constant");
    return builder_.pad(input(0), sides[0], sides[1], value[0]);
  }

  Value concatenation() {
    std::vector<Value> parts;
    parts.reserve(inputs_.size());
    for (std::size_t i = 0; i < inputs_.size(); ++i) parts.push_back(input(i));
    const auto* stated = operator_->builtin_options_as_ConcatenationOptions();
    return activated<tflite::ConcatenationOptions>(
        builder_.concatenate(parts, stated != nullptr ? stated->axis() : 0));
  }

  Value binary(std::uint32_t kernel) {
    const Value first = input(0);
    return builder_.elementwise(kernel, first, input(1));
  }

  Value translate(Code code, const tflite::Tensor& output) {
    switch (code) {
      case Code::CONV_2D: return convolution<tflite::Conv2DOptions>(input(1));
      case Code::DEPTHWISE_CONV_2D:
        return convolution<tflite::DepthwiseConv2DOptions>(
            builder_.transpose(input(1), {3, 1, 2, 0}));
      case Code::FULLY_CONNECTED: return fully_connected();
      case Code::BATCH_MATMUL: return batch_matmul();
      case Code::MAX_POOL_2D: return pooling(RVDLA_POOL_MAX);
      case Code::AVERAGE_POOL_2D: return pooling(RVDLA_POOL_AVERAGE);
      case Code::MEAN:
        return builder_.mean(input(0), integers(1),
                             dims_of(output.shape()).size() == input(0).dims.size());
      case Code::ADD: return activated<tflite::AddOptions>(binary(RVDLA_KERNEL_ELTWISE_ADD));
      case Code::SUB: return activated<tflite::SubOptions>(binary(RVDLA_KERNEL_ELTWISE_SUB));
      case Code::MUL: return activated<tflite::MulOptions>(binary(RVDLA_KERNEL_ELTWISE_MUL));
      case Code::MINIMUM: return binary(RVDLA_KERNEL_ELTWISE_MIN);
      case Code::MAXIMUM: return binary(RVDLA_KERNEL_ELTWISE_MAX);
      case Code::CONCATENATION: return concatenation();
      case Code::PAD:
      case Code::PADV2: return pad();
      case Code::TRANSPOSE: return builder_.transpose(input(0), integers(1));
      case Code::RESHAPE:
      case Code::SQUEEZE:
      case Code::EXPAND_DIMS: return builder_.reshape(input(0), dims_of(output.shape()));
      case Code::QUANTIZE:
      case Code::DEQUANTIZE: return input(0);
      case Code::RELU: return builder_.clamp(input(0), Range::relu());
      case Code::RELU6: return builder_.clamp(input(0), {0, 6});
      case Code::RELU_N1_TO_1: return builder_.clamp(input(0), {-1, 1});
      case Code::RELU_0_TO_1: return builder_.clamp(input(0), {0, 1});
      case Code::LEAKY_RELU:
        return builder_.transform(RVDLA_KERNEL_LEAKY_RELU, input(0),
                                  options<tflite::LeakyReluOptions>().alpha());
      case Code::PRELU: return builder_.prelu(input(0), input(1));
      case Code::LOGISTIC: return builder_.transform(RVDLA_KERNEL_SIGM, input(0));
      case Code::TANH: return builder_.transform(RVDLA_KERNEL_TANH, input(0));
      case Code::SOFTMAX:
        return builder_.transform_along(RVDLA_KERNEL_SOFTMAX, input(0), -1,
                                        options<tflite::SoftmaxOptions>().beta());
      case Code::L2_NORMALIZATION:
        return builder_.transform_along(RVDLA_KERNEL_L2_NORMALIZE, input(0), -1);
      default: throw Unsupported("");
    }
  }

  // Converters work out a reshape's sizes with these. The result's own shape has them too.
  bool only_makes_a_shape(Code code, const tflite::Tensor& output) const {
    return (code == Code::SHAPE || code == Code::STRIDED_SLICE || code == Code::PACK) &&
           output.type() == Type::INT32;
  }

  // After a refusal, operators go on with stand-ins of the stated shapes, so that all are tried.
  void stand_in_for(const Dims& outputs) {
    for (const std::int64_t index : outputs) {
      const Dims dims = dims_of(tensor(index).shape());
      values_[index] =
          builder_.input(std::count(dims.begin(), dims.end(), 0) == 0 ? dims : Dims{}, false);
    }
  }

  void add_operator(std::size_t index) {
    operator_ = graph_->operators()->Get(index);
    const tflite::OperatorCode& entry =
        item(model_.operator_codes(), operator_->opcode_index(), "operator code");
    const Code code =
        std::max(entry.builtin_code(), static_cast<Code>(entry.deprecated_builtin_code()));
    std::string kind = code == Code::CUSTOM && entry.custom_code() != nullptr
                           ? entry.custom_code()->str()
                           : tflite::EnumNameBuiltinOperator(code);
    if (kind.empty()) kind = fmt::format("operator {}", static_cast<int>(code));
    inputs_ = dims_of(operator_->inputs());
    const Dims outputs = dims_of(operator_->outputs());
    const std::string label = outputs.empty() ? "" : name_of(tensor(outputs[0]));
    builder_.begin(kind, index, label);
    try {
      if (outputs.size() != 1) throw Unsupported("");
      if (!only_makes_a_shape(code, tensor(outputs[0])))
        define(outputs[0], translate(code, tensor(outputs[0])));
    } catch (const Unsupported& cause) {
      refusals_.add(kind, index, label, cause.what());
      refused_ = true;
      stand_in_for(outputs);
    } catch (const InputError&) {
      if (!refused_) throw;
      stand_in_for(outputs);
    }
  }

  const tflite::Model& model_;
  const std::string& path_;
  Builder builder_;
  const tflite::SubGraph* graph_ = nullptr;
  std::map<std::int64_t, Value> values_;
  Refusals refusals_;
  bool refused_ = false;
  const tflite::Operator* operator_ = nullptr;
  Dims inputs_;
};

}  // namespace

bool is_tflite(std::string_view bytes) {
  return bytes.size() >= 8 && tflite::ModelBufferHasIdentifier(bytes.data());
}

Graph import_tflite(const std::string& bytes, const std::string& path) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  if (bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE)
    throw InputError("{}: the model is larger than 2 GiB", path);
  if (flatbuffers::Verifier verifier(data, bytes.size()); !tflite::VerifyModelBuffer(verifier)) {
    throw InputError("{}: the TensorFlow Lite model is truncated or damaged", path);
  }
  return Importer(*tflite::GetModel(data), path).import();
}

}  // namespace rvdla::compiler
