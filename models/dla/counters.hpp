#pragma once

#include <array>

#include "spec/commands.h"

namespace rvdla::dla {

inline constexpr std::array kCounters{
    &rvdla_dla_counters::busy_cycles,  &rvdla_dla_counters::compute_cycles,
    &rvdla_dla_counters::saturations,  &rvdla_dla_counters::input_bytes,
    &rvdla_dla_counters::weight_bytes, &rvdla_dla_counters::channel_bytes,
    &rvdla_dla_counters::output_bytes};

}  // namespace rvdla::dla

// Beside the record, which is in the global namespace.
inline rvdla_dla_counters operator+(rvdla_dla_counters a, const rvdla_dla_counters& b) {
  for (const auto counter : rvdla::dla::kCounters) a.*counter += b.*counter;
  return a;
}

inline rvdla_dla_counters operator-(rvdla_dla_counters a, const rvdla_dla_counters& b) {
  for (const auto counter : rvdla::dla::kCounters) a.*counter -= b.*counter;
  return a;
}
