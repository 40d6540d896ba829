#pragma once

#include "spec/job.h"
#include "tools/infer/network_source.hpp"

namespace rvdla::tools {

// What the firmware is told, and where everything is in the target's memory.
struct Job {
  rvdla_job record{};
  std::vector<rvdla_stage_memory> stages;
  std::vector<MemoryBlock> blocks;

  Address output_of(const compiler::LoadableLayer& layer, std::uint64_t input) const;
};

// Of all the room for frames.
Bytes frame_bytes(const Settings& settings, const InputSpec& input);

// Also sizes the memories of `settings`.
Job plan_job(const PlacedNetwork& network, bool from_camera, std::uint64_t inputs,
             Bytes firmware_bytes, Settings& settings, const Warn& warn);

}  // namespace rvdla::tools
