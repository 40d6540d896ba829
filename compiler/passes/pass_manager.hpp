#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/passes/compilation.hpp"

namespace rvdla::compiler {

enum class Phase : std::uint8_t { Select, Schedule, Allocate, Emit };

struct Pass {
  Phase phase;
  std::string name;
  std::function<void(Compilation&)> run;
  bool optional = false;  // The network is still right without it.
};

// Runs passes phase by phase, and within a phase in the order that they were added. A name that is
// not there is an InputError.
class PassManager {
 public:
  using Observer = std::function<void(const Pass&, const Compilation&)>;

  void add(Pass pass);
  // In the phase of the other.
  void add_before(const std::string& other, Pass pass);
  void replace(const std::string& name, std::function<void(Compilation&)> run);
  // Only an optional pass.
  void skip(const std::string& name);

  // `after_each` may be empty.
  void run(Compilation& compilation, const Observer& after_each = {}) const;

 private:
  std::vector<Pass>::iterator find(const std::string& name);

  std::vector<Pass> passes_;
};

}  // namespace rvdla::compiler
