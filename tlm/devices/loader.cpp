#include "tlm/devices/loader.hpp"

#include "spec/registers.h"

namespace rvdla::sim {

Loader::Loader(const sc_core::sc_module_name& name, const Clock& clock, AcceleratorControl& engine,
               std::size_t bitstreams, Cycles duration)
    : TaskDevice(name, clock), engine_(engine), bitstreams_(bitstreams), duration_(duration) {
  add(RVDLA_LOADER_BITSTREAM).holds(&selected_);
}

void Loader::start(Cycles at) {
  const std::optional<rvdla_dla_counters> counters = engine_.counters();
  const memory::OnFinish finish_at = finisher();
  if (selected_ >= bitstreams_ || !counters) {
    finish_at(at + 1, /*failed=*/true);
    return;
  }
  loading_ = selected_;
  on_unload(*counters);
  engine_.unload(at);
  finish_at(at + 1 + duration_, /*failed=*/false);
}

bool Loader::finish(bool failed) {
  if (!failed) engine_.load(loading_);
  return false;
}

}  // namespace rvdla::sim
