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

class Rounding {
 public:
  Rounding(const Format& format, Ties ties)
      : step_(static_cast<float>(format.step())),
        least_(static_cast<float>(format.min() - format.zero_point)),
        most_(static_cast<float>(format.max() - format.zero_point)),
        ties_(ties) {}

  float operator()(float value) const {
    const float steps = std::clamp(value / step_, least_, most_);
    return step_ * (ties_ == Ties::ToEven ? std::nearbyint(steps) : std::round(steps));
  }

 private:
  float step_;
  float least_;
  float most_;
  Ties ties_;
};

}  // namespace

std::size_t Format::bytes() const {
  return type == RVDLA_TYPE_SA16 ? sizeof(std::int16_t) : dla::element_bytes(type);
}

std::int32_t Format::element(std::string_view elements, std::size_t index) const {
  if (bytes() == 1) return record_at<std::int8_t>(elements, index);
  if (bytes() == 2) return record_at<std::int16_t>(elements, 2 * index);
  return record_at<std::int32_t>(elements, 4 * index);
}

double Format::real(std::string_view elements, std::size_t index) const {
  if (is_f32()) return record_at<float>(elements, sizeof(float) * index);
  return step() * (element(elements, index) - zero_point);
}

std::string_view type_name(std::uint32_t type) {
  switch (type) {
    case RVDLA_TYPE_FX16: return "fx16";
    case RVDLA_TYPE_SA8: return "sa8";
    case RVDLA_TYPE_SA16: return "sa16";
    case RVDLA_TYPE_F32: return "f32";
    default: return "int32";
  }
}

std::string to_string(const Format& format) {
  const std::string_view type = type_name(format.type);
  if (format.has_scale())
    return fmt::format("{} scale {:.6g} zero {}", type, format.scale, format.zero_point);
  if (format.type != RVDLA_TYPE_FX16) return std::string(type);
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
  if (format.is_f32()) {
    elements.append(reinterpret_cast<const char*>(values), count * sizeof(float));
    return 0;
  }
  const std::size_t start = elements.size();
  elements.resize(start + count * format.bytes());
  char* const first = &elements[start];
  switch (format.bytes()) {
    case 1: return quantise_as<std::int8_t>(values, count, step, format.zero_point, first);
    case 2: return quantise_as<std::int16_t>(values, count, step, format.zero_point, first);
    default: return quantise_as<std::int32_t>(values, count, step, format.zero_point, first);
  }
}

std::uint64_t quantise(const float* values, std::size_t count, const Format& format, Ties ties,
                       std::string& elements) {
  if (format.is_f32()) return quantise(values, count, format, 1.0, elements);
  const auto step = static_cast<float>(format.step());
  std::vector<float> steps(count);
  for (std::size_t i = 0; i < count; ++i) steps[i] = values[i] / step;
  if (ties == Ties::ToEven) {
    for (float& each : steps) each = std::nearbyint(each);
  }
  return quantise(steps.data(), count, format, 1.0, elements);
}

void round_to(const Format& format, Ties ties, std::vector<float>& values) {
  if (format.is_f32()) return;
  const Rounding rounded(format, ties);
  for (float& value : values) value = rounded(value);
}

bool holds_exactly(const Format& format, float value) {
  return format.is_f32() || Rounding(format, Ties::ToEven)(value) == value;
}

bool has_ties(const Format& from, const Format& to) {
  for (std::int32_t element = INT8_MIN; element <= INT8_MAX; ++element) {
    const float real = static_cast<float>(element - from.zero_point) * from.scale;
    const float steps = real / static_cast<float>(to.step());
    if (std::nearbyint(steps) != std::round(steps)) return true;
  }
  return false;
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

rvdla_scale divided(rvdla_scale scale, std::uint64_t count) {
  const int shift = std::min(63 - __builtin_clzll(count), 31 + scale.exponent);
  return {static_cast<std::int32_t>(
              (std::uint64_t{static_cast<std::uint32_t>(scale.multiplier)} << shift) / count),
          scale.exponent - shift};
}

rvdla_scale power_of_two(int exponent) {
  return exponent < -31 ? rvdla_scale{0, 0} : rvdla_scale{INT32_MAX, std::min(exponent, 31)};
}

}  // namespace rvdla::compiler
