#include "tlm/devices/clint.hpp"

#include "spec/registers.h"

namespace rvdla::sim {
namespace {

std::uint32_t half(std::uint64_t whole, unsigned index) { return whole >> 32 * index; }

std::uint64_t with_half(std::uint64_t whole, unsigned index, std::uint32_t value) {
  return whole ^ std::uint64_t{half(whole, index) ^ value} << 32 * index;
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
  return more > kNever - now ? kNever : first_tick_at(now + more, timer_hz_, clock().hz());
}

void Clint::update(Cycles at) {
  const std::uint64_t time = mtime(at);
  software_interrupt.set(msip_ != 0, at);
  timer_interrupt.set(time >= mtimecmp_, at);
  // The level next changes when mtime reaches mtimecmp, or else when it wraps.
  const std::uint64_t more = time < mtimecmp_ ? mtimecmp_ - time : -time;
  const Cycles next = mtimecmp_ == 0 ? kNever : cycle_after(at, more);
  compare_.cancel();
  if (next <= clock().limit()) compare_.notify(clock().until(next));
}

}  // namespace rvdla::sim
