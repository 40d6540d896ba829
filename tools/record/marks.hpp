#pragma once

// What the firmware's marks add up to.

#include <string>
#include <vector>

#include "models/dla/counters.hpp"
#include "spec/units.hpp"

namespace rvdla::tools {

// A phase, with all the cycles that were spent in it.
struct Interval {
  std::string name;
  Cycles cycles = 0;
};

// What some runs of a layer took. The saturations include those on the core.
struct Work {
  std::uint64_t runs = 0;
  Cycles cycles = 0;
  rvdla_dla_counters counters{};
};

struct LayerTotals {
  std::string name;
  Work all;
  Work steady;  // Of the later half of the inputs.
  Cycles first_start = 0;
  Cycles first_end = 0;
  Cycles steady_since = 0;  // The end of the last run before those.
  Cycles last_end = 0;
};

inline Bytes moved_bytes(const rvdla_dla_counters& counters) {
  return counters.input_bytes + counters.weight_bytes + counters.channel_bytes +
         counters.output_bytes;
}

// When the firmware marked that it had the result for an input.
struct ResultMarks {
  std::uint64_t count = 0;
  Cycles first = 0;
  Cycles last = 0;
  bool in_batches = false;  // It had worked on a later input before it gave the first result.
};

// One row of a timeline.
struct Track {
  struct Span {
    std::string name;
    Cycles start;
    Cycles end;
  };

  std::vector<Span> spans;
  bool cut = false;  // Later ones were not kept.
};

}  // namespace rvdla::tools
