#pragma once

#include <deque>

#include "models/memory/dma_engine.hpp"
#include "tlm/devices/task_device.hpp"
#include "tlm/master_socket.hpp"

namespace rvdla::sim {

// A start takes a copy of the registers, so firmware can prepare the next transfer meanwhile.
class Dma : public TaskDevice, public MasterSocket {
 public:
  Dma(const sc_core::sc_module_name& name, const Clock& clock, const memory::BusShape& bus);

  memory::Master& master() { return engine_; }

 private:
  struct Transfer {
    memory::Extent extent{0, 1, 1};
    memory::Layout source;
    memory::Layout destination;
  };

  void start(Cycles at) override { start(next_, at); }
  void start(const Transfer& transfer, Cycles at);
  bool enqueue() override;
  bool finish(bool failed) override;
  void abort() override;

  memory::DmaEngine engine_;
  Transfer next_;
  std::deque<Transfer> queue_;
};

}  // namespace rvdla::sim
