#pragma once

#include <set>

#include "models/memory/zero_pages.hpp"
#include "support/error.hpp"
#include "tlm/probe.hpp"
#include "tools/debug/program.hpp"
#include "tools/debug/transfers.hpp"

namespace rvdla::tools {

// Finds faults that a board would hide. It says each once for an instruction, and the run goes on.
class Checker : public sim::Probe {
 public:
  Checker(Program& program, sim::Platform& platform, StepDecoder& decoder, const Warn& warn);

  Cycles next_look(const core::Hart& /*hart*/) override { return 0; }
  void before_step(const core::Hart& hart) override;
  void written(Address address, Bytes bytes) override;

  std::size_t findings() const { return found_.size(); }

 private:
  void check_memory(const core::Hart& hart, const Step& step);
  void check_register(const core::Hart& hart, const Step& step);
  void check_completion(const core::Hart& hart, std::uint32_t source);
  void check_stack(const core::Hart& hart, const Step& step);
  void report(const core::Hart& hart, std::string_view kind, const std::string& detail);
  bool was_written(Address address) const;

  Program& program_;
  sim::Platform& platform_;
  StepDecoder& decoder_;
  Transfers transfers_;
  std::optional<Address> stack_limit_;
  bool sp_is_half_made_ = false;
  memory::ZeroPages<std::uint8_t> written_;  // A bit for each byte of the address space.
  std::set<std::pair<std::string_view, Address>> found_;
};

}  // namespace rvdla::tools
