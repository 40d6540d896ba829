#pragma once

#include <string>
#include <vector>

#include "spec/job.h"
#include "tools/formats/elf.hpp"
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

// A network and its inputs, read, checked and given their places in the target's memory.
class Inference {
 public:
  // Receives the quantised output of each layer as it ends.
  using LayerObserver =
      std::function<void(const compiler::LoadableLayer&, std::string_view output)>;

  Inference(const InferenceOptions& options, Settings settings, const Warn& warn);

  // Runs the firmware and collects its results. Like any simulation, it is once in a process.
  InferenceResult run(const sim::RtlConfig& rtl, bool show_console,
                      const LayerObserver& observer = {});

 private:
  Settings settings_;
  Warn warn_;
  Cycles max_cycles_;
  ElfFile firmware_;
  compiler::Loadable loadable_;
  rvdla_job job_{};
  std::vector<camera::Picture> scenes_;
  std::vector<std::int16_t> batch_;
};

// The loadable that an Inference would run.
compiler::Loadable compile_network(const NetworkOptions& options, Settings settings,
                                   const Warn& warn);

}  // namespace rvdla::tools
