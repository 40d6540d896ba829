#pragma once

#include <set>

#include "tlm/probe.hpp"
#include "tools/debug/gdb_connection.hpp"
#include "tools/debug/gdb_target.hpp"
#include "tools/debug/step.hpp"

namespace rvdla::tools {

// Stops and resumes the core for GDB. Breakpoints are not written to memory, and interrupts are
// never held off, so no cycle changes: a step that meets an interrupt lets its handler run, unseen.
class GdbServer : public sim::Probe {
 public:
  GdbServer(const GdbAddress& address, sim::Platform& platform, StepDecoder& decoder);

  Cycles next_look(const core::Hart& hart) override;
  void before_step(const core::Hart& hart) override;
  void after_step(const core::Hart& hart) override;
  void ran(const core::Hart& hart) override { poll_client(hart, false); }
  void slept(const core::Hart& hart) override;
  bool rescue(const core::Hart& hart) override;
  void written(Address address, Bytes bytes) override;

  void finish(const sim::Outcome& outcome);

 private:
  // By the numbers of the Z packet.
  enum Kind : std::uint8_t { kSoftware, kHardware, kWrite, kRead, kAccess };
  using Point = std::tuple<Address, std::uint32_t, std::uint32_t>;  // Address, kind, bytes.

  std::optional<std::string> watch_hit(Address address, Bytes bytes, bool reads, bool writes) const;
  void poll_client(const core::Hart& hart, bool wait);
  // Serves the client until it resumes the core.
  void stop(std::string reason, bool tell = true);
  bool serve(std::string_view packet);
  void change_point(std::string_view packet);
  void forget_client();

  GdbConnection connection_;
  GdbTarget target_;
  sim::Platform& platform_;
  StepDecoder& decoder_;
  std::set<Address> breakpoints_;
  std::set<Point> watchpoints_;
  std::string reason_;
  bool started_ = false;
  bool detached_ = false;  // The last client detached, and did not just lose its connection.
  bool serving_ = false;
  bool resumed_ = false;  // And no step has been taken since.
  bool stepping_ = false;
  std::optional<std::string> pending_;  // The reason for a stop before the next instruction.
  // The pc and sp of a step that an interrupt has delayed.
  std::optional<std::pair<Address, Address>> interrupted_;
  Step step_;
  Cycles next_poll_ = 0;
};

}  // namespace rvdla::tools
