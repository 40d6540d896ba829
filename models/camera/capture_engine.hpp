#pragma once

#include <vector>

#include "models/camera/capture_monitor.hpp"
#include "models/memory/master.hpp"
#include "models/memory/timing/port_timing.hpp"

namespace rvdla::camera {

// The capture peripheral. After VSYNC falls, it latches the data pins at each rise of PCLK while
// HREF is high. It has two buffers of one burst, and writes one to memory while the other fills. A
// byte that finds both full is lost, and a frame that ends before all its bytes have come is an
// error.
//
// The pins are a function of time, so it reads them a burst ahead and needs no event for a byte.
class CaptureEngine final : public memory::Master {
 public:
  struct Task {
    Address address = 0;
    std::uint32_t bytes = 0;
    bool first_of_two = false;  // Keeps only every other byte of a line.
  };

  CaptureEngine(Ov7670& sensor, CaptureMonitor& monitor, const memory::BusShape& bus,
                memory::MasterPort& port, memory::OnFinish finish);

  void start(const Task& task, Cycles at);
  void abort() {
    buffer_.clear();
    task_.bytes = 0;
  }
  // Call when the sensor has changed, in case the frame that it waits for now comes at another
  // time.
  void look_again(Cycles at);

  std::optional<memory::Request> request() const override;
  memory::RemainingTransfer outlook() const override;
  void grant(std::uint32_t bytes, Cycles start, Cycles done) override;
  void refuse(Cycles done) override;

 private:
  // Moves on to the next change of the pins. False if there is none.
  bool step();
  void fill(Cycles not_before);

  Ov7670& sensor_;
  CaptureMonitor& monitor_;
  memory::BusShape bus_;
  memory::MasterPort& port_;
  memory::OnFinish finish_;
  Task task_;  // What is left of it.
  Cycles cursor_ = 0;
  Pins before_;
  Pins pins_;
  bool skip_next_ = false;
  Cycles frame_start_ = 0;
  Cycles room_at_ = 0;
  Cycles ready_ = 0;
  std::vector<std::uint8_t> buffer_;
};

}  // namespace rvdla::camera
