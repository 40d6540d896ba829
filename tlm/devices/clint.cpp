#include "tlm/devices/clint.hpp"

#include "spec/registers.h"

namespace rvdla::sim {
namespace {

std::uint32_t half(std::uint64_t whole, unsigned index) { return whole >> (32 * index); }

std::uint64_t with_half(std::uint64_t whole, unsigned index, std::uint32_t value) {
  const unsigned shift = 32 * index;
  const std::uint64_t other_half = whole & ~(std::uint64_t{0xffffffff} << shift);
  return other_half | (std::uint64_t{value} << shift);
}

}  // namespace

Clint::Clint(const sc_core::sc_module_name& name, const Clock& clock, Hertz timer_hz)
    : RegisterDevice(name, clock),
      software_interrupt("software_interrupt", clock),
      timer_interrupt("timer_interrupt", clock),
      timer_hz_(timer_hz) {
  add(RVDLA_CLINT_MTIME_LOW, 2)
      .reads([this](Access& access) {
        access.stable_until = cycle_after(access.at, 1);
        return half(mtime(access.at), access.index);
      })
      .writes([this](Access& access, std::uint32_t value) {
        offset_ = with_half(mtime(access.at), access.index, value) - ticks(access.at);
      });
  add(RVDLA_CLINT_MTIMECMP_LOW, 2)
      .reads([this](Access& access) { return half(mtimecmp_, access.index); })
      .writes([this](Access& access, std::uint32_t value) {
        mtimecmp_ = with_half(mtimecmp_, access.index, value);
      });
  add(RVDLA_CLINT_MSIP).holds(&msip_, 1);
  SC_METHOD(at_compare);
  sensitive << compare_;
}

Cycles Clint::cycle_after(Cycles at, std::uint64_t more) const {
  const std::uint64_t now = ticks(at);
  if (more > kNever - now) return kNever;
  return first_tick_at(now + more, timer_hz_, clock().hz());
}

void Clint::on_restart(Cycles at) {
  mtimecmp_ = 0;
  offset_ = -ticks(at);
}

void Clint::update(Cycles at) {
  const std::uint64_t time = mtime(at);
  software_interrupt.set(msip_ != 0, at);
  timer_interrupt.set(time >= mtimecmp_, at);
  compare_.cancel();
  if (mtimecmp_ == 0) return;  // No time is below that, so the level cannot change.
  // The level next changes when mtime reaches mtimecmp, or else when it wraps round to 0.
  const std::uint64_t changes_at = time < mtimecmp_ ? mtimecmp_ : 0;
  const Cycles next = cycle_after(at, changes_at - time);
  if (next <= clock().limit()) compare_.notify(clock().until(next));
}

}  // namespace rvdla::sim
