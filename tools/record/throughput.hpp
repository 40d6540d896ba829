#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/units.hpp"

namespace rvdla::tools {

struct RunRecord;

// What a user of the system would time: getting an input, preparing it, the network, and giving the
// result. In cycles of the system.
struct EndToEnd {
  double latency = 0;
  std::optional<double> interval;  // Between results. It needs two.
};

// How fast inputs go through the network alone, in cycles of the system.
struct Throughput {
  struct Cause {
    std::string name;
    std::string explanation;
    double cycles;
  };

  Cycles latency = 0;              // Of the first input.
  std::optional<double> interval;  // Between outputs, in the steady state.
  // fpgaConvNet's interval, and what makes up the difference from ours or, if none, from the
  // latency.
  std::optional<double> estimate;
  std::vector<Cause> causes;
};

// From the marks of an inference. Nothing if other firmware marked other layers.
std::optional<Throughput> measure_throughput(const RunRecord& record);

// Nothing unless the firmware marked a result.
std::optional<EndToEnd> measure_end_to_end(const RunRecord& record);

}  // namespace rvdla::tools
