// Reading a tensor's elements.

#include <fmt/format.h>
#include <onnx/onnx_pb.h>

#include "compiler/importers/onnx/operands.hpp"
#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

using namespace from_onnx;

double float16_of(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 0x1f);
  const auto fraction = static_cast<double>(bits & 0x3ff);
  double magnitude = std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 0) magnitude = std::ldexp(fraction, -24);
  if (exponent == 0x1f) magnitude = fraction == 0 ? HUGE_VAL : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

double element_of(const ElementType& type, std::uint64_t bits) {
  switch (type.number) {
    case kFloat: return record_at<float>(bytes_of(bits), 0);
    case kDouble: return record_at<double>(bytes_of(bits), 0);
    case kFloat16: return float16_of(bits);
    case kBfloat16: return record_at<float>(bytes_of(bits << 16), 0);
    case kBool: return bits != 0;
    default: break;
  }
  const int spare = 64 - type.bits;
  if (type.kind == ElementType::Kind::Unsigned) return static_cast<double>(bits << spare >> spare);
  return static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
}

template <typename Field>
std::string low_bytes(const Field& field, std::size_t width) {
  std::string bytes;
  bytes.reserve(field.size() * width);
  for (const auto number : field) bytes += bytes_of(number).substr(0, width);
  return bytes;
}

// The field that holds this type, laid out as raw_data would be.
std::string typed_data(const onnx::TensorProto& proto, const ElementType& type) {
  const std::size_t width = (type.bits + 7) / 8;
  switch (type.number) {
    case kFloat: return low_bytes(proto.float_data(), width);
    case kDouble: return low_bytes(proto.double_data(), width);
    case kInt64: return low_bytes(proto.int64_data(), width);
    case kUint32:
    case kUint64: return low_bytes(proto.uint64_data(), width);
    default: return low_bytes(proto.int32_data(), width);
  }
}

}  // namespace

Dims Literal::integers() const {
  constexpr double kLargest = 0x1p62;
  Dims result;
  result.reserve(values.size());
  for (const double value : values) {
    const double bounded = std::isnan(value) ? 0 : std::clamp(value, -kLargest, kLargest);
    result.push_back(static_cast<std::int64_t>(bounded));
  }
  return result;
}

Literal read_literal(const onnx::TensorProto& proto, const Builder& builder) {
  const std::string name = printable(proto.name());
  builder.require(proto.data_location() != onnx::TensorProto::EXTERNAL && !proto.has_segment(),
                  "tensor \"{}\" does not hold all of its own data", name);
  const ElementType& type = element_type(proto.data_type());
  Literal literal{{proto.dims().begin(), proto.dims().end()}, type.number, {}};
  const std::uint64_t count = size_of(builder, literal.dims);
  const std::string typed = proto.has_raw_data() ? std::string() : typed_data(proto, type);
  const std::string& bytes = proto.has_raw_data() ? proto.raw_data() : typed;
  builder.require(bytes.size() == (count * type.bits + 7) / 8,
                  "tensor \"{}\" has {} values, but its shape is ({})", name,
                  bytes.size() * 8 / type.bits, fmt::join(literal.dims, ", "));
  literal.values.reserve(count);
  for (std::uint64_t place = 0; place < count * type.bits; place += type.bits) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[place / 8], (type.bits + 7) / 8);
    literal.values.push_back(element_of(type, bits >> place % 8));
  }
  return literal;
}

}  // namespace rvdla::compiler
