#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/compilation.hpp"

namespace rvdla::compiler {

enum class Phase : std::uint8_t { Select, Schedule, Allocate, Emit };

struct Pass {
  Phase phase;
  std::string name;
  std::function<void(Compilation&)> run;
};

// Runs passes phase by phase, and within a phase in the order that they were added.
class PassManager {
 public:
  void add(Pass pass);
  void run(Compilation& compilation) const;

 private:
  std::vector<Pass> passes_;
};

}  // namespace rvdla::compiler
