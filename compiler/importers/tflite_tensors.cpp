#include "compiler/importers/tflite_tensors.hpp"

#include <fmt/format.h>

#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

using Type = tflite::TensorType;

// The verifier checks that a vector lies within the file, but not that wide elements are aligned.
template <typename T>
std::vector<T> vector_of(const flatbuffers::Vector<T>* vector) {
  if (vector == nullptr) return {};
  return values_of<T>({reinterpret_cast<const char*>(vector->Data()), vector->size() * sizeof(T)});
}

Unsupported unsupported_type(const tflite::Tensor& source) {
  const std::string name = tflite::EnumNameTensorType(source.type());
  return Unsupported("a tensor is of type " +
                     (name.empty() ? std::to_string(static_cast<int>(source.type())) : name));
}

}  // namespace

Dims dims_of(const flatbuffers::Vector<std::int32_t>* vector) {
  const std::vector<std::int32_t> sizes = vector_of(vector);
  return {sizes.begin(), sizes.end()};
}

std::string name_of(const tflite::Tensor& tensor) {
  return tensor.name() != nullptr ? tensor.name()->str() : "";
}

std::string_view TfliteTensors::data_of(const tflite::Tensor& source,
                                        std::size_t element_bytes) const {
  const tflite::Buffer& buffer = item(builder_, model_.buffers(), source.buffer(), "buffer");
  if (buffer.offset() > 1 || source.sparsity() != nullptr)
    throw Unsupported("a constant is sparse, or lies outside the FlatBuffer");
  const std::size_t bytes = buffer.data() != nullptr ? buffer.data()->size() : 0;
  const std::uint64_t expected = builder_.count(dims_of(source.shape())) * element_bytes;
  builder_.require(bytes != 0, "nothing has written tensor \"{}\"", printable(name_of(source)));
  builder_.require(bytes == expected, "tensor \"{}\" has {} bytes, but its shape needs {}",
                   printable(name_of(source)), bytes, expected);
  return {reinterpret_cast<const char*>(buffer.data()->data()), bytes};
}

TfliteTensors::Quantisation TfliteTensors::quantisation_of(const tflite::Tensor& source) const {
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

void TfliteTensors::define(std::int64_t index, Value value) {
  const tflite::Tensor& source = stated(index);
  const Dims dims = dims_of(source.shape());
  const Dims signature = dims_of(source.shape_signature());
  const bool agrees = builder_.count(dims) == builder_.count(value.dims) &&
                      (dims.size() != value.dims.size() || dims == value.dims);
  // A size that the converter left open is stated as 1.
  builder_.require(agrees || std::count(signature.begin(), signature.end(), -1) != 0,
                   "its output should be ({}), but the model says ({})",
                   fmt::join(value.dims, ", "), fmt::join(dims, ", "));
  if (agrees) value = builder_.reshape(value, dims);
  value.host_type = RVDLA_HOST_TYPE_FLOAT32;
  if (source.type() == Type::INT8 || source.type() == Type::UINT8) {
    const bool is_unsigned = source.type() == Type::UINT8;
    const Quantisation format = quantisation_of(source);
    value = builder_.quantised(
        value, Format::sa8(format.scales[0], static_cast<std::int32_t>(format.zero_points[0]) +
                                                 is_unsigned * INT8_MIN));
    value.host_type = is_unsigned ? RVDLA_HOST_TYPE_UINT8 : RVDLA_HOST_TYPE_INT8;
  } else if (source.type() != Type::FLOAT32) {
    throw unsupported_type(source);
  }
  builder_.require(values_.emplace(index, value).second, "tensor {} is written twice", index);
}

void TfliteTensors::stand_in_for(std::int64_t index) {
  const Dims dims = stated_dims(index);
  values_[index] =
      builder_.input(std::count(dims.begin(), dims.end(), 0) == 0 ? dims : Dims{}, false);
}

Value TfliteTensors::constant(const tflite::Tensor& source) {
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

Value TfliteTensors::value(std::int64_t index) {
  return is_defined(index) ? values_.at(index) : constant(stated(index));
}

Dims TfliteTensors::integers(std::int64_t index) const {
  if (integers_.count(index) != 0) return integers_.at(index);
  const tflite::Tensor& source = stated(index);
  if (source.type() == Type::INT64)
    return values_of<std::int64_t>(data_of(source, sizeof(std::int64_t)));
  if (source.type() != Type::INT32) throw unsupported_type(source);
  const auto values = values_of<std::int32_t>(data_of(source, sizeof(std::int32_t)));
  return {values.begin(), values.end()};
}

}  // namespace rvdla::compiler
