#pragma once

// The part of an inference that the core did, and why it had to.

#include "tools/record/run_record.hpp"

namespace rvdla::tools {

struct CoreReason {
  std::string reason;
  std::size_t layers = 0;
  Cycles cycles = 0;
};

// The most costly first.
std::vector<CoreReason> core_cycles_by_reason(const RunRecord& record);

// A warning, if layers that the accelerator could not take had most of the inference's cycles.
std::optional<std::string> explain_idle_accelerator(const RunRecord& record);

}  // namespace rvdla::tools
