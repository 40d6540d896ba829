#pragma once

// How real numbers are held as elements.

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "spec/kernels.h"

namespace rvdla::compiler {

struct Format {
  std::uint32_t type = RVDLA_TYPE_FX16;
  std::int32_t fractional_bits = 0;  // fx16 and int32
  float scale = 0;                   // sa8 and sa16
  std::int32_t zero_point = 0;       // sa8 and sa16

  static Format fx16(std::int32_t fractional_bits) { return {RVDLA_TYPE_FX16, fractional_bits}; }
  static Format sa8(float scale, std::int32_t zero_point) {
    return {RVDLA_TYPE_SA8, 0, scale, zero_point};
  }
  static Format sa16(float scale, std::int32_t zero_point) {
    return {RVDLA_TYPE_SA16, 0, scale, zero_point};
  }
  static Format f32() { return {RVDLA_TYPE_F32}; }
  static Format int32(std::int32_t fractional_bits = 0) {
    return {RVDLA_TYPE_INT32, fractional_bits};
  }

  bool is_sa8() const { return type == RVDLA_TYPE_SA8; }
  bool is_f32() const { return type == RVDLA_TYPE_F32; }
  bool has_scale() const { return is_sa8() || type == RVDLA_TYPE_SA16; }
  double step() const { return has_scale() ? scale : std::ldexp(1.0, -fractional_bits); }
  std::size_t bytes() const;
  std::int32_t max() const { return static_cast<std::int32_t>((1U << (8 * bytes() - 1)) - 1); }
  std::int32_t min() const { return -max() - 1; }

  std::int32_t element(std::string_view elements, std::size_t index) const;
  double real(std::string_view elements, std::size_t index) const;

  bool operator==(const Format& other) const {
    return type == other.type && step() == other.step() && zero_point == other.zero_point;
  }
  bool operator!=(const Format& other) const { return !(*this == other); }
};

// Such as "fx16".
std::string_view type_name(std::uint32_t type);
// Such as "fx16 Q4.12".
std::string to_string(const Format& format);

// Real bounds. On a node, they are a fused activation.
struct Range {
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();

  static Range relu() { return {0, Range().max}; }
  bool is_open() const { return min == Range().min && max == Range().max; }
};

rvdla_range in_format(const Range& range, const Format& format);

// Appends `count` values to `elements`, in steps of `step`: to the nearest, halves away from zero.
// Returns how many saturated.
std::uint64_t quantise(const float* values, std::size_t count, const Format& format, double step,
                       std::string& elements);

// Where a model rounds a value that lies halfway between two elements.
enum class Ties : std::uint8_t { AwayFromZero, ToEven };

// As a model's own quantising does it: the division is in single precision.
std::uint64_t quantise(const float* values, std::size_t count, const Format& format, Ties ties,
                       std::string& elements);

// Replaces each value by the nearest that the format holds.
void round_to(const Format& format, Ties ties, std::vector<float>& values);

// Whether the value is exactly one that the format holds.
bool holds_exactly(const Format& format, float value);

// Whether some element of sa8 `from` lies halfway between two elements of `to`.
bool has_ties(const Format& from, const Format& to);

// These are the scales that the kernel library works out for itself; docs/arithmetic.md states
// them.
rvdla_scale scale_of(double factor);
rvdla_scale power_of_two(int exponent);
// For a mean. TensorFlow Lite divides the multiplier itself by the count, keeping what bits it can.
rvdla_scale divided(rvdla_scale scale, std::uint64_t count);

}  // namespace rvdla::compiler
