#pragma once

#include "compiler/importers/descriptor_file.hpp"
#include "tools/infer/network_source.hpp"

namespace rvdla::tools {

struct OptimizeOptions {
  NetworkOptions network;
  bool for_throughput = false;
  std::uint64_t max_multipliers = 0;  // 0: as the device allows.
  std::uint64_t simulations = 0;      // 0: by the size of the network.
  Cycles max_cycles = kNever;
};

struct Optimum {
  fpgaconvnet::protos::Network network;
  std::string summary;
  std::string json;  // Of its run.
};

// By its first bytes: whatever is neither a model nor a loadable.
bool is_descriptor_file(const std::string& path);

Optimum optimize(const OptimizeOptions& options, const Settings& settings, const Warn& warn);

}  // namespace rvdla::tools
