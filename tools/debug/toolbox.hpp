#pragma once

#include "support/error.hpp"
#include "tools/debug/options.hpp"
#include "tools/debug/program.hpp"
#include "tools/debug/step.hpp"
#include "tools/record/debug_results.hpp"
#include "tools/record/marks.hpp"

namespace rvdla::tools {

class Checker;
class Coverage;
class GdbServer;
class Profiler;
class Tracer;

// The probes that the options ask for. It must be made before anything is written to memory.
class Toolbox {
 public:
  Toolbox(const DebugOptions& options, const ElfFile& firmware, sim::Platform& platform,
          const sim::PlatformConfig& config, const Warn& warn);
  ~Toolbox();

  void switch_task(const std::string& name);
  // Writes and prints what they have gathered.
  DebugResults finish(const sim::Outcome& outcome, const std::vector<Interval>& tasks = {});

 private:
  DebugOptions options_;
  Program program_;
  StepDecoder decoder_;
  std::unique_ptr<GdbServer> gdb_;
  std::unique_ptr<Checker> checker_;
  std::unique_ptr<Tracer> tracer_;
  std::unique_ptr<Profiler> profiler_;
  std::unique_ptr<Coverage> coverage_;
};

}  // namespace rvdla::tools
