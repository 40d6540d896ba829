#pragma once

#include "models/core/hart.hpp"
#include "models/dla/command_event.hpp"

namespace rvdla::sim {

// Watches a run, and changes none of its cycles. While any probe asks to, the core takes one step
// at a time: an instruction, or the entry to a trap.
class Probe {
 public:
  virtual ~Probe() = default;

  // The core may run unseen until this cycle. One that has passed asks for a step.
  virtual Cycles next_look(const core::Hart& hart) = 0;
  virtual void before_step(const core::Hart& /*hart*/) {}
  virtual void after_step(const core::Hart& /*hart*/) {}
  // After cycles that passed unseen, or asleep.
  virtual void ran(const core::Hart& /*hart*/) {}
  virtual void slept(const core::Hart& /*hart*/) {}
  // The core is asleep with no event to come, or has a fault. Returns true to have the run go on.
  virtual bool rescue(const core::Hart& /*hart*/) { return false; }

  // During a store by the core that goes over the bus, as one to a watched word does.
  virtual void stored(const core::Hart& /*hart*/, Address /*address*/, unsigned /*bytes*/) {}
  // By a DMA master or by the host.
  virtual void written(Address /*address*/, Bytes /*bytes*/) {}
  // A device has been busy for these cycles.
  virtual void worked(std::string_view /*device*/, Cycles /*start*/, Cycles /*end*/) {}
  virtual void command(std::size_t /*engine*/, const dla::CommandEvent& /*event*/) {}
};

}  // namespace rvdla::sim
