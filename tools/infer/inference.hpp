#pragma once

#include <string>
#include <vector>

#include "tools/infer/network_source.hpp"
#include "tools/report/run_record.hpp"

namespace rvdla::tools {

struct InferenceOptions {
  NetworkOptions network;
  // With neither of these, the input is random.
  std::string input;
  std::vector<std::string> camera;
  std::string firmware;  // Empty: ours.
  Cycles max_cycles = kNever;
};

struct InferenceResult {
  RunRecord record;
  std::vector<std::uint64_t> output_shape;  // NHWC
  std::vector<float> outputs;
};

// Puts a network and its inputs in the target's memory, runs the firmware, and collects its
// results.
InferenceResult infer(const InferenceOptions& options, Settings settings, const Warn& warn);

// The loadable that infer() would run.
compiler::Loadable compile_network(const NetworkOptions& options, Settings settings,
                                   const Warn& warn);

}  // namespace rvdla::tools
