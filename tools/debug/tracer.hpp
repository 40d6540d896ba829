#pragma once

#include "support/output.hpp"
#include "tlm/probe.hpp"
#include "tools/debug/options.hpp"
#include "tools/debug/program.hpp"
#include "tools/debug/step.hpp"

namespace rvdla::tools {

class Tracer : public sim::Probe {
 public:
  Tracer(const TraceOptions& options, const Program& program, StepDecoder& decoder,
         std::vector<sim::PluginConfig> plugins = {});

  Cycles next_look(const core::Hart& hart) override;
  void before_step(const core::Hart& hart) override;
  void after_step(const core::Hart& hart) override;
  void command(std::size_t engine, const dla::CommandEvent& event) override;
  void finish();

 private:
  bool wants(Cycles cycle) const {
    return cycle >= options_.first && cycle <= options_.last && (function_ == nullptr || call_);
  }
  std::string describe_instruction(const core::Hart& hart) const;
  std::string describe_access(const core::Hart& hart) const;
  void write(Cycles cycle, std::string_view text);

  // A call of the chosen function ends when it returns here.
  struct Call {
    Address return_address;
    Address sp;
  };

  TraceOptions options_;
  const Program& program_;
  StepDecoder& decoder_;
  std::vector<sim::PluginConfig> plugins_;
  const Program::Function* function_ = nullptr;
  std::optional<Call> call_;
  std::optional<OutputFile> file_;
  Step step_;
};

}  // namespace rvdla::tools
