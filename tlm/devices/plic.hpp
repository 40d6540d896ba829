#pragma once

#include <array>

#include "spec/registers.h"
#include "tlm/register_device.hpp"

namespace rvdla::sim {

// Level-triggered sources. One that is high becomes pending, and stays so until it is claimed; it
// can become pending again once it is completed.
class Plic : public RegisterDevice {
 public:
  SC_HAS_PROCESS(Plic);
  Plic(const sc_core::sc_module_name& name, const Clock& clock);

  // The wire of a source.
  sc_core::sc_signal<bool>& source(unsigned id) { return sources_[id]; }
  // A second wire of the last source, which is high while either is.
  sc_core::sc_signal<bool>& shared_source() { return shared_source_; }

  InterruptLine interrupt;

 private:
  // The pending and enabled source of highest priority, or 0.
  unsigned best_above(std::uint32_t priority) const;
  void update(Cycles at) override;
  void on_restart(Cycles /*at*/) override { pending_ = claimed_ = 0; }
  void at_source_change() { update(clock().now()); }

  sc_core::sc_vector<sc_core::sc_signal<bool>> sources_{"source", RVDLA_PLIC_PRIORITY_COUNT};
  sc_core::sc_signal<bool> shared_source_{"shared_source"};
  std::array<std::uint32_t, RVDLA_PLIC_PRIORITY_COUNT> priorities_{};
  std::uint32_t pending_ = 0;
  std::uint32_t claimed_ = 0;
  std::uint32_t enabled_ = 0;
  std::uint32_t threshold_ = 0;
};

}  // namespace rvdla::sim
