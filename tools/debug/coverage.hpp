#pragma once

#include <map>
#include <unordered_map>

#include "tlm/probe.hpp"
#include "tools/debug/program.hpp"
#include "tools/debug/step.hpp"

namespace rvdla::tools {

// Counts each instruction that runs, and which way each branch goes. The firmware is not changed,
// so the counts are of its machine code, and the line table says where that came from.
class Coverage : public sim::Probe {
 public:
  Coverage(const Program& program, StepDecoder& decoder) : program_(program), decoder_(decoder) {}

  Cycles next_look(const core::Hart& /*hart*/) override { return 0; }
  void before_step(const core::Hart& hart) override { step_ = decoder_.next(hart); }
  void after_step(const core::Hart& hart) override;

  // As a tracefile of lcov.
  std::string format() const;

 private:
  struct Counts {
    std::uint64_t runs = 0;
    std::uint64_t taken = 0;  // Of a branch.
  };

  struct Line {
    std::uint64_t runs = 0;
    std::vector<Counts> branches;
  };

  struct Function {
    int line;
    std::uint64_t calls;
  };

  struct File {
    std::map<int, Line> lines;
    std::map<std::string, Function> functions;
  };

  Counts counts_at(Address pc) const;
  void add_branches(const LineRange& range, File& file) const;
  std::map<std::string, File> by_file() const;
  static std::string format_file(const File& file);

  const Program& program_;
  StepDecoder& decoder_;
  Step step_;
  std::unordered_map<Address, Counts> counts_;
};

}  // namespace rvdla::tools
