#include "compiler/importers/onnx/types.hpp"

#include <algorithm>

namespace rvdla::compiler::from_onnx {
namespace {

using Kind = ElementType::Kind;

// The first row with a host type is the one that it stands for.
constexpr ElementType kTypes[] = {
    {kFloat, "float", Kind::Real, 32, RVDLA_HOST_TYPE_FLOAT32},
    {kDouble, "double", Kind::Real, 64, RVDLA_HOST_TYPE_FLOAT32},
    {kFloat16, "float16", Kind::Real, 16, RVDLA_HOST_TYPE_FLOAT32},
    {kBfloat16, "bfloat16", Kind::Real, 16, RVDLA_HOST_TYPE_FLOAT32},
    {kBool, "bool", Kind::Boolean, 8, RVDLA_HOST_TYPE_BOOL},
    {kInt8, "int8", Kind::Signed, 8, RVDLA_HOST_TYPE_INT8},
    {kUint8, "uint8", Kind::Unsigned, 8, RVDLA_HOST_TYPE_UINT8},
    {kInt16, "int16", Kind::Signed, 16, RVDLA_HOST_TYPE_INT16},
    {kUint16, "uint16", Kind::Unsigned, 16, RVDLA_HOST_TYPE_UINT16},
    {kInt32, "int32", Kind::Signed, 32, RVDLA_HOST_TYPE_INT32},
    {kInt64, "int64", Kind::Signed, 64, RVDLA_HOST_TYPE_INT64},
    {kUint32, "uint32", Kind::Unsigned, 32, RVDLA_HOST_TYPE_INT64},
    {kUint64, "uint64", Kind::Unsigned, 64, RVDLA_HOST_TYPE_INT64},
    {kInt4, "int4", Kind::Signed, 4, RVDLA_HOST_TYPE_INT8},
    {kUint4, "uint4", Kind::Unsigned, 4, RVDLA_HOST_TYPE_UINT8},
    {kInt2, "int2", Kind::Signed, 2, RVDLA_HOST_TYPE_INT8},
    {kUint2, "uint2", Kind::Unsigned, 2, RVDLA_HOST_TYPE_UINT8},
};

std::string name_of_unsupported(std::int64_t number) {
  static const std::map<std::int64_t, std::string> kNames{
      {8, "string"},          {14, "complex64"},      {15, "complex128"},
      {17, "float8e4m3fn"},   {18, "float8e4m3fnuz"}, {19, "float8e5m2"},
      {20, "float8e5m2fnuz"}, {23, "float4e2m1"},     {24, "float8e8m0"}};
  return kNames.count(number) != 0 ? kNames.at(number) : std::to_string(number);
}

// To the nearest float with this many significant bits and this greatest exponent, halves to even.
double rounded_to_float(double value, int digits, int greatest_exponent) {
  if (!std::isfinite(value) || value == 0) return value;
  const int exponent = std::max(std::ilogb(value), 1 - greatest_exponent);
  const double step = std::ldexp(1.0, exponent - digits + 1);
  const double nearest = std::nearbyint(value / step) * step;
  const bool overflows = std::abs(nearest) >= std::ldexp(2.0, greatest_exponent);
  return overflows ? std::copysign(HUGE_VAL, value) : nearest;
}

}  // namespace

double ElementType::least() const { return kind == Kind::Signed ? -std::ldexp(1.0, bits - 1) : 0; }

double ElementType::greatest() const {
  return kind == Kind::Boolean ? 1 : least() + std::ldexp(1.0, bits) - 1;
}

double ElementType::cast(double value) const {
  switch (number) {
    case kDouble: return value;
    case kFloat:
      return std::abs(value) < 0x1p127 ? static_cast<float>(value)
                                       : rounded_to_float(value, 24, 127);
    case kFloat16: return rounded_to_float(value, 11, 15);
    case kBfloat16: return rounded_to_float(value, 8, 127);
    case kBool: return value != 0;
    default: break;
  }
  const double whole = std::isnan(value) ? 0 : std::trunc(value);
  if (whole >= least() && whole <= greatest()) return whole;
  if (bits == 64) return std::clamp(whole, least(), greatest());
  // A double rounds int64's greatest value, whose low bits are all ones, up to 2^63.
  const double wrapping = whole >= 0x1p63 ? -1 : std::max(whole, -0x1p63);
  const double span = std::ldexp(1.0, bits);
  const double rest = std::fmod(wrapping, span);
  if (rest < least()) return rest + span;
  return rest > greatest() ? rest - span : rest;
}

const ElementType& element_type(std::int64_t number) {
  for (const ElementType& type : kTypes) {
    if (type.number == number) return type;
  }
  throw Unsupported("it has elements of type " + name_of_unsupported(number));
}

const ElementType& element_type_of_host(std::uint32_t host_type) {
  for (const ElementType& type : kTypes) {
    if (type.host_type == host_type) return type;
  }
  return kTypes[0];
}

Format scaled_format(const ElementType& type, double scale, double zero_point) {
  const bool is_wide = type.bits > 8;
  const double shift = is_wide ? INT16_MIN : INT8_MIN;
  // The builder refuses one that is outside the type, and it must first fit an int32.
  const double bounded = std::clamp(element_type(kInt64).cast(zero_point), -1e6, 1e6);
  const auto zero = static_cast<std::int32_t>(bounded + (type.kind == Kind::Unsigned ? shift : 0));
  const auto step = static_cast<float>(element_type(kFloat).cast(scale));
  return is_wide ? Format::sa16(step, zero) : Format::sa8(step, zero);
}

Format plain_format(const ElementType& type) {
  if (type.bits > 16 || type.kind == Kind::Boolean) return Format::int32();
  return scaled_format(type, 1, 0);
}

}  // namespace rvdla::compiler::from_onnx
