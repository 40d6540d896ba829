#pragma once

#include "tools/infer/inference.hpp"

namespace rvdla::tools {

// In percent of the RTL's cycles.
struct Tolerances {
  double total = 1;
  double layer = 2;
};

// Runs the model in a process of its own, and then the RTL in this one. Returns the RTL's run, with
// the comparison in its record. The failure there is a differing bit if there is one, and otherwise
// the first count that is beyond its tolerance.
InferenceResult crosscheck(Inference& inference, const sim::RtlConfig& rtl,
                           const Tolerances& tolerances);

}  // namespace rvdla::tools
