#pragma once

#include <algorithm>
#include <systemc>

#include "spec/units.hpp"

namespace rvdla::sim {

// Converts between cycles and SystemC's time. The period is rounded to that time's resolution,
// which changes no result: cycles are the truth, and seconds are worked out from them.
class Clock {
 public:
  explicit Clock(Hertz hz)
      : hz_(hz),
        period_(sc_core::sc_time(1.0 / static_cast<double>(hz), sc_core::SC_SEC).value()) {}

  Hertz hz() const { return hz_; }
  // The last cycle that SystemC's time can hold, with room to spare.
  Cycles limit() const { return (kNever / 2) / period_; }

  sc_core::sc_time duration(Cycles cycles) const {
    return sc_core::sc_time::from_value(cycles * period_);
  }
  // From the kernel's present to a cycle. It is zero for one that has passed.
  sc_core::sc_time until(Cycles cycle) const {
    const sc_core::sc_time& present = sc_core::sc_time_stamp();
    return std::max(duration(cycle), present) - present;
  }

  Cycles cycles(const sc_core::sc_time& duration) const {
    return ceil_div(duration.value(), period_);
  }
  // The cycle of an initiator that is `delay` ahead of the kernel.
  Cycles now(const sc_core::sc_time& delay = sc_core::SC_ZERO_TIME) const {
    return cycles(sc_core::sc_time_stamp() + delay);
  }

 private:
  Hertz hz_;
  std::uint64_t period_;
};

}  // namespace rvdla::sim
