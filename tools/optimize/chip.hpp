#pragma once

// The search for the platform that suits a set of networks best. docs/search.md describes it.

#include "tools/explore/sweep.hpp"
#include "tools/infer/network_source.hpp"

namespace rvdla::tools {

struct ChipOptions {
  std::vector<std::string> networks;
  NetworkOptions compiling;  // For each of them. Its path is not used.
  std::string platform;
  std::vector<std::string> overrides;
  std::vector<std::string> constraints;
  std::vector<std::string> axes;  // Each KEY=VALUE,VALUE... With none, those of kAxes.
  std::string objective = "latency";
  std::uint64_t simulations = 0;  // Of designs. 0: by the size of the space and of the networks.
  Cycles max_cycles = kNever;
  SweepOptions running;                // The folder and the executor.
  std::vector<std::string> arguments;  // All, as typed.
};

struct Chip {
  std::string platform;  // As a file.
  std::string summary;
  std::string json;  // Of the first network's run.
};

// Also writes the simulated designs and their front into the folder. If none meets the constraints,
// it then throws an InputError that describes the nearest.
Chip find_chip(const ChipOptions& options, const Warn& warn);

}  // namespace rvdla::tools
