#include "compiler/graph/format.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/dla/timing/geometry.hpp"
#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

template <typename Integer>
std::uint64_t quantise_as(const float* values, std::size_t count, double step, double zero_point,
                          char* elements) {
  constexpr double kMin = std::numeric_limits<Integer>::min();
  constexpr double kMax = std::numeric_limits<Integer>::max();
  std::uint64_t saturated = 0;
  for (std::size_t i = 0; i < count; ++i) {
    // A conversion to an integer truncates, and so does the rounding.
    const double steps = values[i] / step;
    const double biased = steps + std::copysign(0.5, steps);
    const bool fits = biased > kMin - zero_point - 1 && biased < kMax - zero_point + 1;
    saturated += !fits;
    const auto element = static_cast<Integer>(
        fits ? static_cast<std::int32_t>(biased) + static_cast<std::int32_t>(zero_point)
             : static_cast<std::int32_t>(biased < 0 ? kMin : kMax));
    std::memcpy(elements + i * sizeof element, &element, sizeof element);
  }
  return saturated;
}

}  // namespace

std::size_t Format::bytes() const { return dla::element_bytes(type); }

std::int32_t Format::element(std::string_view elements, std::size_t index) const {
  if (is_sa8()) return record_at<std::int8_t>(elements, index);
  if (type == RVDLA_TYPE_FX16) return record_at<std::int16_t>(elements, 2 * index);
  return record_at<std::int32_t>(elements, 4 * index);
}

std::string to_string(const Format& format) {
  if (format.is_sa8())
    return fmt::format("sa8 scale {:.6g} zero {}", format.scale, format.zero_point);
  if (format.type == RVDLA_TYPE_INT32) return "int32";
  return fmt::format("fx16 Q{}.{}", 16 - format.fractional_bits, format.fractional_bits);
}

// In single precision, as TensorFlow Lite has it.
rvdla_range in_format(const Range& range, const Format& format) {
  const auto bound = [&format](float real) {
    const double steps = std::round(real / static_cast<float>(format.step()));
    return static_cast<std::int16_t>(
        std::clamp<double>(steps + format.zero_point, format.min(), format.max()));
  };
  return {bound(range.min), bound(range.max)};
}

std::uint64_t quantise(const float* values, std::size_t count, const Format& format, double step,
                       std::string& elements) {
  const std::size_t start = elements.size();
  elements.resize(start + count * format.bytes());
  const auto convert = format.is_sa8()                  ? quantise_as<std::int8_t>
                       : format.type == RVDLA_TYPE_FX16 ? quantise_as<std::int16_t>
                                                        : quantise_as<std::int32_t>;
  return convert(values, count, step, format.zero_point, &elements[start]);
}

rvdla_scale scale_of(double factor) {
  int exponent = 0;
  std::int64_t multiplier = std::llround(std::ldexp(std::frexp(factor, &exponent), 31));
  if (multiplier > INT32_MAX) {
    multiplier /= 2;
    ++exponent;
  }
  if (exponent < -31) return {0, 0};
  return {static_cast<std::int32_t>(multiplier), std::min(exponent, 31)};
}

rvdla_scale power_of_two(int exponent) {
  return exponent < -31 ? rvdla_scale{0, 0} : rvdla_scale{INT32_MAX, std::min(exponent, 31)};
}

}  // namespace rvdla::compiler
