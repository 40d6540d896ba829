#pragma once

#include <stdexcept>
#include <vector>

#include "models/core/hart.hpp"
#include "models/core/translator_statistics.hpp"

namespace rvdla::core {

struct Context;

// A core as the platform drives it, be it the model or the RTL.
class Processor {
 public:
  virtual ~Processor() = default;

  // Runs every instruction that starts before `deadline`, unless the core sleeps or halts first.
  virtual void run(Cycles deadline) = 0;
  // Passes the cycles that the next step spends in waiting for its code, so that the hart can say
  // whether an interrupt takes its place. Nothing else may happen before `deadline`.
  virtual void prepare_step(Cycles /*deadline*/) {}

  // For the bus to call during run(). A halt comes after the current instruction.
  virtual void shorten_deadline(Cycles deadline) = 0;
  virtual void halt() = 0;

  virtual void set_interrupt(Cause interrupt, bool pending) = 0;
  // The same, for a change that shows from a cycle which the core may have run past, or not
  // reached.
  virtual void set_interrupt_at(Cause interrupt, bool pending, Cycles /*at*/) {
    set_interrupt(interrupt, pending);
  }
  // Passes time asleep, and wakes the core then if an enabled interrupt is pending.
  virtual void sleep_until(Cycles cycle) = 0;

  virtual void allow_direct_data(bool allowed) = 0;
  // From now on, external memory is reached only over the bus.
  virtual void forbid_direct_external() {}
  // Sends stores to this word of memory over the bus.
  virtual void watch(Address address) = 0;
  // Tells the core that someone else wrote to memory.
  virtual void written(Address address, Bytes bytes) = 0;

  // Between runs. A run then ends before an instruction at one of these addresses, and changes no
  // cycle by that. take_stop() says whether the last one did.
  virtual void set_breakpoints(const std::vector<Address>& addresses) {
    if (!addresses.empty()) throw std::logic_error("this core has no breakpoints");
  }
  virtual bool take_stop() { return false; }
  // Between runs. It starts again as after power-on, but time goes on.
  virtual void reset(Address /*entry*/) { throw std::logic_error("this core cannot be reset"); }

  virtual const Hart& hart() const = 0;
  // For a debugger. Only the model has one.
  virtual Context* context() { return nullptr; }
  virtual TranslatorStatistics translator_statistics() const { return {}; }
};

}  // namespace rvdla::core
