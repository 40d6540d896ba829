#include "tools/formats/array.hpp"

#include <cmath>

#include "support/bytes.hpp"

namespace rvdla::tools {
namespace {

double from_half(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  const double magnitude = exponent == 31  ? NAN
                           : exponent == 0 ? std::ldexp(fraction, -24)
                                           : std::ldexp(1024 + fraction, exponent - 25);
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
  const char* place = &data[(column_major ? column_major_index(shape, index) : index) * type.bytes];
  std::uint64_t bits = 0;
  for (unsigned i = 0; i < type.bytes; ++i) {
    bits = bits << 8 | static_cast<unsigned char>(place[type.big_endian ? i : type.bytes - 1 - i]);
  }
  const unsigned unused = (64 - 8 * type.bytes) % 64;
  if (type.kind == 'u') return static_cast<double>(bits);
  if (type.kind == 'i')
    return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
  if (type.bytes == 2) return from_half(bits);
  return type.bytes == 4 ? record_at<float>(bytes_of(bits), 0)
                         : record_at<double>(bytes_of(bits), 0);
}

}  // namespace rvdla::tools
