#pragma once

#include "compiler/passes/pass_manager.hpp"

namespace rvdla::compiler {

// A target for the compiler. It adds its passes phase by phase, and inherits those that suit any
// target. It must outlive them. docs/compiler.md is the porting guide.
class Backend {
 public:
  virtual ~Backend() = default;

  PassManager passes();

  // The state of a compilation, for people to read.
  virtual std::string describe(const Compilation& compilation) const;

 protected:
  // Simplifies the graph, and gives every tensor a format and every constant its elements.
  virtual void add_select(PassManager& passes);
  // Puts the nodes in the order in which they run.
  virtual void add_schedule(PassManager& passes);
  // Places the other tensors.
  virtual void add_allocate(PassManager& passes);
  // Writes Compilation::output.
  virtual void add_emit(PassManager& passes) = 0;
};

}  // namespace rvdla::compiler
