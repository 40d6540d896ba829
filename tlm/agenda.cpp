#include "tlm/agenda.hpp"

namespace rvdla::sim {

Agenda::Agenda(const sc_core::sc_module_name& name, const Clock& clock)
    : sc_module(name), clock_(clock) {
  SC_METHOD(at_due);
  sensitive << due_;
}

void Agenda::add(Cycles at, std::function<void()> action) {
  // No run lasts until a cycle that SystemC's time cannot hold.
  if (at >= clock_.limit()) return;
  actions_.emplace(at, std::move(action));
  if (sc_core::sc_is_running()) schedule();
}

void Agenda::at_due() {
  while (!actions_.empty() && actions_.begin()->first <= clock_.now())
    actions_.extract(actions_.begin()).mapped()();
  schedule();
}

void Agenda::schedule() {
  if (!actions_.empty()) due_.notify(clock_.until(actions_.begin()->first));
}

}  // namespace rvdla::sim
