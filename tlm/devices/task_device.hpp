#pragma once

#include <functional>

#include "models/memory/master.hpp"
#include "tlm/register_device.hpp"

namespace rvdla::sim {

// What the DMA engine, the accelerator and its loader have in common: CONTROL, STATUS and the
// completion interrupt.
class TaskDevice : public RegisterDevice {
 public:
  SC_HAS_PROCESS(TaskDevice);

  InterruptLine interrupt;
  std::function<void(Cycles)> on_start = [](Cycles) {};
  std::function<void(Cycles start, Cycles end)> on_idle = [](Cycles, Cycles) {};

 protected:
  TaskDevice(const sc_core::sc_module_name& name, const Clock& clock, bool has_queue = false);

  virtual void start(Cycles at) = 0;
  // For a device that has a queue: takes a task while busy, or returns false.
  virtual bool enqueue() { return false; }
  // Called as a task ends. Returns true if it has started another.
  virtual bool finish(bool /*failed*/) { return false; }
  // Drops the task that is under way, if any, because the system restarts.
  virtual void abort() {}
  void reset(Cycles at);
  bool busy() const;
  memory::OnFinish finisher();

 private:
  void write_control(Access& access, std::uint32_t value);
  void update(Cycles at) override;
  void on_restart(Cycles at) override;
  void at_finish();

  bool has_queue_;
  std::uint32_t control_ = 0;
  std::uint32_t status_ = 0;
  bool failed_ = false;
  Cycles busy_since_ = 0;
  sc_core::sc_event finished_;
};

}  // namespace rvdla::sim
