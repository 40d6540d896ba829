#include "compiler/importers/tflite_tensors.hpp"

#include <fmt/format.h>

#include "compiler/importers/tflite_fields.hpp"
#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

using Type = tflite::TensorType;

Unsupported unsupported_type(Type type) {
  return Unsupported("a tensor is of type " + name_of(type));
}

template <typename T>
Dims widened(std::string_view data) {
  const std::vector<T> values = values_of<T>(data);
  return {values.begin(), values.end()};
}

float from_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  float size = std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 0) size = std::ldexp(fraction, -24);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 != 0 ? -size : size;
}

void read_quantisation(lite::Fields fields, TfliteTensor& tensor) {
  tensor.scales = fields.reals("scale");
  tensor.zero_points = fields.integers("zero_point");
  const std::int64_t shared = tensor.zero_points.size() == 1 ? tensor.zero_points[0] : 0;
  tensor.zero_points.resize(tensor.scales.size(), shared);
  tensor.scale_axis = fields.integer("quantized_dimension");
  // The converter made the scale from these.
  fields.ignore({"min", "max"});
  fields.refuse_unread();
}

}  // namespace

Dims dims_of(const flatbuffers::Vector<std::int32_t>* vector) {
  if (vector == nullptr) return {};
  return {vector->begin(), vector->end()};
}

std::string name_of(const tflite::Tensor& tensor) { return flatbuffers::GetString(tensor.name()); }

std::string name_of(Type type) {
  const std::string name = tflite::EnumNameTensorType(type);
  return name.empty() ? std::to_string(static_cast<int>(type)) : name;
}

std::optional<std::vector<float>> known_values(Builder& builder, const Value& value) {
  if (!builder.tensor(value).is_constant()) return std::nullopt;
  const auto count = static_cast<std::int64_t>(builder.count(value.dims));
  return builder.tensor(builder.reshape(value, {count})).real;
}

bool TfliteTensor::is_real() const { return type == Type::FLOAT32 || type == Type::FLOAT16; }

bool TfliteTensor::is_quantised() const {
  return type == Type::INT4 || type == Type::INT8 || type == Type::UINT8 || type == Type::INT16;
}

bool TfliteTensor::is_plain() const {
  return type == Type::INT32 || type == Type::INT64 || type == Type::BOOL;
}

std::uint32_t TfliteTensor::host_type() const {
  switch (type) {
    case Type::FLOAT32: return RVDLA_HOST_TYPE_FLOAT32;
    case Type::INT8: return RVDLA_HOST_TYPE_INT8;
    case Type::UINT8: return RVDLA_HOST_TYPE_UINT8;
    case Type::INT16: return RVDLA_HOST_TYPE_INT16;
    case Type::INT32: return RVDLA_HOST_TYPE_INT32;
    case Type::INT64: return RVDLA_HOST_TYPE_INT64;
    case Type::BOOL: return RVDLA_HOST_TYPE_BOOL;
    default: throw unsupported_type(type);
  }
}

const TfliteTensor& TfliteTensors::described(std::int64_t index) const {
  if (described_.count(index) != 0) return described_.at(index);
  lite::Fields fields(&stated(index), "Tensor");
  TfliteTensor tensor;
  tensor.name = fields.bytes("name");
  tensor.type = static_cast<Type>(fields.integer("type"));
  tensor.dims = fields.integers("shape");
  tensor.signature = fields.integers("shape_signature");
  if (tensor.signature.size() != tensor.dims.size()) tensor.signature = tensor.dims;
  tensor.is_variable = fields.flag("is_variable");
  read_quantisation({fields.table("quantization"), "QuantizationParameters"}, tensor);

  // Buffer 0 stands for no data, and a model need not have it.
  const std::int64_t number = fields.integer("buffer");
  if (number != 0) {
    lite::Fields buffer(&item(builder_, model_.buffers(), number, "buffer"), "Buffer");
    tensor.data = buffer.bytes("data");
    if (!tensor.data.empty()) buffer.ignore({"offset", "size"});
    buffer.refuse_unread();
  }
  // Shapes are worked out from the inputs'.
  fields.ignore({"has_rank"});
  fields.refuse_unread();
  return described_[index] = std::move(tensor);
}

std::optional<Format> TfliteTensors::format(std::int64_t index) const {
  const TfliteTensor& source = described(index);
  if (source.is_real()) return std::nullopt;
  if (source.is_plain()) return Format::int32();
  if (!source.is_quantised()) throw unsupported_type(source.type);
  if (source.scales.size() > 1)
    throw Unsupported(fmt::format("tensor \"{}\" has several scales", printable(source.name)));
  const bool has_scale = !source.scales.empty();
  const float scale = has_scale ? source.scales[0] : 1;
  const std::int64_t zero_point = has_scale ? source.zero_points[0] : 0;
  const std::int32_t shift = source.type == Type::UINT8 ? INT8_MIN : 0;
  Format result = source.type == Type::INT16 ? Format::sa16(scale, 0) : Format::sa8(scale, 0);
  builder_.require(std::isnormal(scale) && scale > 0 && zero_point >= result.min() - shift &&
                       zero_point <= result.max() - shift,
                   "tensor \"{}\" has a scale or zero point that is out of range",
                   printable(source.name));
  result.zero_point = static_cast<std::int32_t>(zero_point) + shift;
  return result;
}

void TfliteTensors::define(std::int64_t index, Value value) {
  const TfliteTensor& source = described(index);
  const std::uint32_t host_type = source.host_type();
  const std::uint64_t count = builder_.count(value.dims);
  // Converters state no shape, or sizes of 1, where they left a size open.
  if (checks_shapes_ && !source.dims.empty() && source.dims == source.signature) {
    const bool same_rank = source.dims.size() == value.dims.size();
    builder_.require(same_rank ? source.dims == value.dims : builder_.count(source.dims) == count,
                     "its output should be ({}), but the model says ({})",
                     fmt::join(value.dims, ", "), fmt::join(source.dims, ", "));
  }
  if (const std::optional<Format> own = format(index)) value = builder_.quantised(value, *own);
  value.host_type = host_type;
  builder_.require(operands_.emplace(index, value).second, "tensor {} is written twice", index);
}

void TfliteTensors::define(std::int64_t index, const Dims& integers) {
  const auto size = static_cast<std::int64_t>(integers.size());
  define(index, builder_.constant({size}, {integers.begin(), integers.end()}));
}

void TfliteTensors::define_operand(std::int64_t index, const TfliteOperand& operand) {
  if (const auto* value = std::get_if<Value>(&operand)) return define(index, *value);
  builder_.require(operands_.emplace(index, operand).second, "tensor {} is written twice", index);
}

void TfliteTensors::stand_in_for(std::int64_t index) {
  const Dims dims = stated_dims(index);
  const bool has_elements = std::count(dims.begin(), dims.end(), 0) == 0;
  operands_[index] = builder_.stand_in(has_elements ? dims : Dims{});
  stand_ins_.insert(index);
}

std::string_view TfliteTensors::data_of(const TfliteTensor& source,
                                        std::size_t element_bits) const {
  const std::uint64_t expected = (builder_.count(source.dims) * element_bits + 7) / 8;
  builder_.require(!source.data.empty(), "nothing has written tensor \"{}\"",
                   printable(source.name));
  builder_.require(source.data.size() == expected,
                   "tensor \"{}\" has {} bytes, but its shape needs {}", printable(source.name),
                   source.data.size(), expected);
  return source.data;
}

Dims TfliteTensors::elements_of(const TfliteTensor& source) const {
  switch (source.type) {
    case Type::BOOL:
    case Type::UINT8: return widened<std::uint8_t>(data_of(source, 8));
    case Type::INT8: return widened<std::int8_t>(data_of(source, 8));
    case Type::INT16: return widened<std::int16_t>(data_of(source, 16));
    case Type::INT32: return widened<std::int32_t>(data_of(source, 32));
    case Type::INT64: return widened<std::int64_t>(data_of(source, 64));
    case Type::INT4: break;
    default: throw unsupported_type(source.type);
  }
  // Two to a byte, and the first in the low half.
  const std::string_view data = data_of(source, 4);
  Dims elements(builder_.count(source.dims));
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const int half = static_cast<std::uint8_t>(data[i / 2]) >> (i % 2 * 4) & 15;
    elements[i] = half < 8 ? half : half - 16;
  }
  return elements;
}

std::int64_t TfliteTensors::scale_axis_of(const TfliteTensor& source) const {
  if (source.scales.size() <= 1) return -1;
  const auto rank = static_cast<std::int64_t>(source.dims.size());
  // Some models give a vector's scales along a fourth dimension, and boards accept that.
  const std::int64_t axis = rank == 1 ? 0 : builder_.axis(source.scale_axis, rank);
  builder_.require(source.dims[axis] == static_cast<std::int64_t>(source.scales.size()),
                   "tensor \"{}\" has {} scales, which is not its size", printable(source.name),
                   source.scales.size());
  return axis;
}

std::vector<float> TfliteTensors::reals_of(const TfliteTensor& source) const {
  if (source.type == Type::FLOAT32) return values_of<float>(data_of(source, 32));
  if (source.type == Type::FLOAT16) {
    const auto halves = values_of<std::uint16_t>(data_of(source, 16));
    std::vector<float> reals(halves.size());
    std::transform(halves.begin(), halves.end(), reals.begin(), from_half);
    return reals;
  }
  const Dims elements = elements_of(source);
  std::vector<float> reals(elements.begin(), elements.end());
  if (source.scales.empty()) return reals;
  for (const float scale : source.scales) {
    builder_.require(scale > 0 && std::isfinite(scale),
                     "tensor \"{}\" has a scale that is out of range", printable(source.name));
  }
  const std::int64_t axis = scale_axis_of(source);
  const std::size_t stride = builder_.count({source.dims.begin() + (axis + 1), source.dims.end()});
  for (std::size_t i = 0; i < reals.size(); ++i) {
    const std::size_t channel = i / stride % source.scales.size();
    reals[i] =
        (reals[i] - static_cast<float>(source.zero_points[channel])) * source.scales[channel];
  }
  return reals;
}

Value TfliteTensors::reals(std::int64_t index) {
  if (reals_.count(index) == 0) {
    const TfliteTensor& source = described(index);
    reals_[index] = builder_.constant(source.dims, reals_of(source));
  }
  return reals_.at(index);
}

Value TfliteTensors::constant(std::int64_t index) {
  const TfliteTensor& source = described(index);
  if (source.is_real()) return reals(index);
  if (source.is_plain()) {
    // Slices have the largest integer for an open end, and a float must not round that up.
    constexpr std::int64_t kLargest = 0x7fffff80;
    Dims elements = elements_of(source);
    for (std::int64_t& each : elements) each = std::clamp(each, -kLargest, kLargest);
    const Value value = builder_.constant(source.dims, {elements.begin(), elements.end()});
    return builder_.quantised(value, Format::int32());
  }
  Value value = builder_.constant(source.dims, reals_of(source));
  if (source.scales.size() <= 1) return builder_.quantised(value, format(index).value());
  if (source.zero_points == Dims(source.scales.size()) && source.type != Type::UINT8) {
    value.scales = source.scales;
    value.scale_axis = scale_axis_of(source);
  }
  return value;
}

TfliteOperand TfliteTensors::operand(std::int64_t index) {
  if (is_defined(index)) return operands_.at(index);
  const Dims& dims = described(index).dims;
  if (std::count(dims.begin(), dims.end(), 0) != 0) return EmptyArray{dims};
  if (constants_.count(index) == 0) constants_[index] = constant(index);
  return constants_.at(index);
}

Value TfliteTensors::value(std::int64_t index) {
  const TfliteOperand found = operand(index);
  if (std::holds_alternative<EmptyArray>(found)) throw Unsupported("a tensor is empty");
  builder_.require(std::holds_alternative<Value>(found), "tensor {} is a variable's handle", index);
  return std::get<Value>(found);
}

Dims TfliteTensors::integers(std::int64_t index) const {
  const TfliteTensor& source = described(index);
  if (!is_defined(index)) {
    if (std::count(source.dims.begin(), source.dims.end(), 0) != 0) return {};
    return elements_of(source);
  }
  builder_.require(stand_ins_.count(index) == 0, "it depends on an operator that was refused");
  const TfliteOperand& found = operands_.at(index);
  if (std::holds_alternative<EmptyArray>(found)) return {};
  std::optional<std::vector<float>> known;
  if (source.is_plain() && std::holds_alternative<Value>(found))
    known = known_values(builder_, std::get<Value>(found));
  if (!known) {
    throw Unsupported(
        fmt::format("tensor \"{}\" is not known until the model runs", printable(source.name)));
  }
  Dims result;
  result.reserve(known->size());
  for (const float each : *known) result.push_back(std::llround(each));
  return result;
}

}  // namespace rvdla::compiler
