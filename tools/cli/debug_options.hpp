#pragma once

#include "tools/cli/parser.hpp"
#include "tools/debug/options.hpp"

namespace rvdla::tools {

// The options of the debugger, the checks, the traces and the profiler.
class DebugWords {
 public:
  explicit DebugWords(DebugOptions& options) : options_(options) {}

  void add_to(Parser& parser);
  // After parsing.
  void finish();

 private:
  DebugOptions& options_;
  std::string gdb_;
  std::string trace_;
  std::string window_;
};

}  // namespace rvdla::tools
