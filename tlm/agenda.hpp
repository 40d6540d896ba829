#pragma once

#include <functional>
#include <map>

#include "tlm/clock.hpp"

namespace rvdla::sim {

// Calls the host's actions, each at its cycle. Those of one cycle are called in the order in which
// they were added.
class Agenda : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Agenda);
  Agenda(const sc_core::sc_module_name& name, const Clock& clock);

  void add(Cycles at, std::function<void()> action);

 private:
  void at_due();
  void schedule();

  Clock clock_;
  std::multimap<Cycles, std::function<void()>> actions_;
  sc_core::sc_event due_;
};

}  // namespace rvdla::sim
