#include "tlm/devices/master_device.hpp"

#include <tuple>

#include "spec/registers.h"

namespace rvdla::sim {

// Both devices are served with the DMA engine's names.
static_assert(std::tuple(RVDLA_DLA_CONTROL, RVDLA_DLA_CONTROL_START,
                         RVDLA_DLA_CONTROL_INTERRUPT_ENABLE, RVDLA_DLA_STATUS,
                         RVDLA_DLA_STATUS_BUSY, RVDLA_DLA_STATUS_DONE, RVDLA_DLA_STATUS_ERROR) ==
              std::tuple(RVDLA_DMA_CONTROL, RVDLA_DMA_CONTROL_START,
                         RVDLA_DMA_CONTROL_INTERRUPT_ENABLE, RVDLA_DMA_STATUS,
                         RVDLA_DMA_STATUS_BUSY, RVDLA_DMA_STATUS_DONE, RVDLA_DMA_STATUS_ERROR));

constexpr std::uint32_t kEnded = RVDLA_DMA_STATUS_DONE | RVDLA_DMA_STATUS_ERROR;

MasterDevice::MasterDevice(const sc_core::sc_module_name& name, const Clock& clock)
    : RegisterDevice(name, clock), interrupt("interrupt", clock) {
  add(RVDLA_DMA_STATUS)
      .reads([this](Access&) { return status_; })
      .writes([this](Access&, std::uint32_t value) { status_ &= ~(value & kEnded); });
  add(RVDLA_DMA_CONTROL)
      .reads([this](Access&) { return control_; })
      .writes([this](Access& access, std::uint32_t value) {
        const bool starts = (value & RVDLA_DMA_CONTROL_START) != 0;
        access.refused = starts && busy();
        if (access.refused) return;
        control_ = value & RVDLA_DMA_CONTROL_INTERRUPT_ENABLE;
        if (!starts) return;
        status_ = RVDLA_DMA_STATUS_BUSY;
        start(access.at);
        on_start(access.at);
      });
  SC_METHOD(at_finish);
  sensitive << finished_;
  dont_initialize();
}

bool MasterDevice::busy() const { return (status_ & RVDLA_DMA_STATUS_BUSY) != 0; }

memory::OnFinish MasterDevice::finisher() {
  return [this](Cycles at, bool failed) {
    failed_ = failed;
    finished_.notify(clock().until(std::min(at, std::max(clock().now(), clock().limit()))));
  };
}

void MasterDevice::at_finish() {
  status_ = failed_ ? RVDLA_DMA_STATUS_ERROR : RVDLA_DMA_STATUS_DONE;
  update(clock().now());
}

void MasterDevice::update(Cycles at) {
  interrupt.set(control_ != 0 && (status_ & kEnded) != 0, at);
}

}  // namespace rvdla::sim
