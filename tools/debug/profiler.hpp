#pragma once

#include <random>

#include "tlm/probe.hpp"
#include "tools/debug/profile.hpp"

namespace rvdla::tools {

// Counts every step at first. Stepping is slow, so after that it samples, less often as the run
// grows: the instruction that is under way at a chosen cycle stands for all the cycles since the
// last one.
class Profiler : public sim::Probe {
 public:
  Profiler(Program& program, const sim::Platform& platform, bool exact)
      : program_(program),
        platform_(platform),
        exact_(exact),
        stack_top_(program.stack_top()),
        stack_limit_(program.stack_limit().value_or(0)) {}

  Cycles next_look(const core::Hart& hart) override;
  void before_step(const core::Hart& hart) override;
  void after_step(const core::Hart& hart) override;
  void ran(const core::Hart& hart) override;
  void slept(const core::Hart& hart) override;

  void switch_task(const std::string& name);
  const Profile& finish();

 private:
  bool sampling() const { return next_sample_ != 0; }
  Cost& cost_at(const core::Hart& hart);
  Cost take_cost(const core::Hart& hart);

  Program& program_;
  const sim::Platform& platform_;
  bool exact_;
  std::optional<Address> stack_top_;
  Address stack_limit_;
  Profile profile_;
  std::map<std::string, std::map<std::vector<Address>, std::size_t>> stack_numbers_;  // By task.
  std::string task_;

  Program::CallStack calls_;
  const Program::Function* function_ = nullptr;  // Null if calls_ is out of date.
  std::size_t stack_ = 0;
  core::Hart before_;  // Of a sampled step: only its pc, ra, sp and fp.
  Cost* current_ = nullptr;
  Cost counted_{};
  Cycles next_sample_ = 0;
  Cycles unsampled_ = 0;
  std::minstd_rand random_;
};

}  // namespace rvdla::tools
