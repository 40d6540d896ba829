#pragma once

#include <memory>

#include "models/core/context.hpp"
#include "models/core/poll_skipper.hpp"
#include "models/core/translator.hpp"

namespace rvdla::core {

// A RISC-V core: function and timing, with no notion of the simulation kernel around it.
class Core {
 public:
  Core(const Config& config, Bus& bus, const DirectMemory& ram, Address entry);

  // Runs every instruction that starts before `deadline`, unless the core sleeps or halts first.
  void run(Cycles deadline);

  // For the bus to call during run().
  void shorten_deadline(Cycles deadline);
  void halt() { context_.hart.state = State::Halted; }

  void set_interrupt(Cause interrupt, bool pending);
  // Passes time asleep, and wakes the core then if an enabled interrupt is pending.
  void sleep_until(Cycles cycle);

  void allow_direct_data(bool allowed) { context_.direct_data = allowed; }
  // Sends stores to this word of RAM over the bus.
  void watch(Address address);
  // Tells the core that someone else wrote to memory.
  void written(Address address, Bytes bytes);

  const Hart& hart() const { return context_.hart; }
  TranslatorStatistics translator_statistics() const;

 private:
  Context context_;
  PollSkipper poll_skipper_;
  std::unique_ptr<Translator> translator_;
};

}  // namespace rvdla::core
