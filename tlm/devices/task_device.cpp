#include "tlm/devices/task_device.hpp"

#include <tuple>

#include "spec/registers.h"

namespace rvdla::sim {

// All are served with the DMA engine's names.
#define RVDLA_TASK_LAYOUT(device)                                                \
  std::tuple(RVDLA_##device##_CONTROL, RVDLA_##device##_CONTROL_START,           \
             RVDLA_##device##_CONTROL_INTERRUPT_ENABLE, RVDLA_##device##_STATUS, \
             RVDLA_##device##_STATUS_BUSY, RVDLA_##device##_STATUS_DONE,         \
             RVDLA_##device##_STATUS_ERROR)
static_assert(RVDLA_TASK_LAYOUT(DLA) == RVDLA_TASK_LAYOUT(DMA));
static_assert(RVDLA_TASK_LAYOUT(LOADER) == RVDLA_TASK_LAYOUT(DMA));

constexpr std::uint32_t kEnded = RVDLA_DMA_STATUS_DONE | RVDLA_DMA_STATUS_ERROR;

TaskDevice::TaskDevice(const sc_core::sc_module_name& name, const Clock& clock, bool has_queue)
    : RegisterDevice(name, clock), interrupt("interrupt", clock), has_queue_(has_queue) {
  add(RVDLA_DMA_STATUS)
      .reads([this](Access&) { return status_; })
      .writes([this](Access&, std::uint32_t value) { status_ &= ~(value & kEnded); });
  add(RVDLA_DMA_CONTROL)
      .reads([this](Access&) { return control_; })
      .writes([this](Access& access, std::uint32_t value) { write_control(access, value); });
  SC_METHOD(at_finish);
  sensitive << finished_;
  dont_initialize();
}

void TaskDevice::write_control(Access& access, std::uint32_t value) {
  const bool starts = (value & RVDLA_DMA_CONTROL_START) != 0;
  const bool queues = has_queue_ && (value & RVDLA_DMA_CONTROL_QUEUE) != 0;
  if (starts && busy()) {
    bool queued = false;
    if (queues) queued = enqueue();
    access.refused = !queued;
    if (access.refused) return;
  }
  control_ = value & RVDLA_DMA_CONTROL_INTERRUPT_ENABLE;
  if (!starts || busy()) return;
  // An error empties the queue. What is queued later is dropped too, so that the error stays seen.
  if (queues && status_ == RVDLA_DMA_STATUS_ERROR) return;
  status_ = RVDLA_DMA_STATUS_BUSY;
  busy_since_ = access.at + 1;
  start(access.at);
  on_start(access.at);
}

bool TaskDevice::busy() const { return (status_ & RVDLA_DMA_STATUS_BUSY) != 0; }

memory::OnFinish TaskDevice::finisher() {
  return [this](Cycles at, bool failed) {
    failed_ = failed;
    // SystemC's time cannot hold a cycle far beyond the clock's limit.
    const Cycles latest = std::max(clock().now(), clock().limit());
    finished_.notify(clock().until(std::min(at, latest)));
  };
}

void TaskDevice::reset(Cycles at) {
  control_ = status_ = 0;
  update(at);
}

void TaskDevice::on_restart(Cycles at) {
  if (busy()) on_idle(std::min(busy_since_, at), at);
  abort();
  finished_.cancel();
  reset(at);
}

void TaskDevice::at_finish() {
  const bool started_another = finish(failed_);
  if (started_another) {
    on_start(clock().now());
    return;
  }
  status_ = failed_ ? RVDLA_DMA_STATUS_ERROR : RVDLA_DMA_STATUS_DONE;
  on_idle(busy_since_, clock().now());
  update(clock().now());
}

void TaskDevice::update(Cycles at) { interrupt.set(control_ != 0 && (status_ & kEnded) != 0, at); }

}  // namespace rvdla::sim
