#include "tools/formats/array.hpp"

#include <cmath>

#include "support/bytes.hpp"

namespace rvdla::tools {
namespace {

double from_half(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 0) magnitude = std::ldexp(fraction, -24);
  if (exponent == 31) magnitude = NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

std::uint64_t column_major_index(const std::vector<std::uint64_t>& shape, std::uint64_t index) {
  std::uint64_t result = 0;
  for (auto size = shape.rbegin(); size != shape.rend(); ++size) {
    result = result * *size + index % *size;
    index /= *size;
  }
  return result;
}

}  // namespace

bool Array::is_whole() const {
  std::uint64_t bytes = type.bytes;
  for (const std::uint64_t size : shape) {
    if (__builtin_mul_overflow(bytes, size, &bytes)) return false;
  }
  return bytes == data.size();
}

double Array::at(std::uint64_t index) const {
  if (column_major) index = column_major_index(shape, index);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &data[index * type.bytes], type.bytes);
  const unsigned unused = (64 - 8 * type.bytes) % 64;
  if (type.big_endian) bits = __builtin_bswap64(bits) >> unused;
  if (type.kind == 'u' || type.kind == 'b') return static_cast<double>(bits);
  if (type.kind == 'i')
    return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
  if (type.bytes == 2) return from_half(bits);
  if (type.bytes == 4) return record_at<float>(bytes_of(bits), 0);
  return record_at<double>(bytes_of(bits), 0);
}

}  // namespace rvdla::tools
