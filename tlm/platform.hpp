#pragma once

// The whole simulated system. This header and those that it includes are free of SystemC, for the
// tools' sake.

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "models/camera/capture_monitor.hpp"
#include "models/core/config.hpp"
#include "models/dla/timing/equations.hpp"
#include "models/memory/master.hpp"
#include "tlm/camera_config.hpp"
#include "tlm/host.hpp"
#include "tlm/probe.hpp"
#include "tlm/rtl/rtl_config.hpp"

namespace rvdla::core {
struct Context;
}

namespace rvdla::sim {

struct MemoryConfig {
  Bytes bytes = 0;
  memory::PortTiming timing;
  std::optional<memory::PortTiming> fetch_timing;  // If the core's fetches have other waits.
};

struct AcceleratorConfig {
  // The engines of a pipeline or, if `reconfigured`, the bitstreams of one engine.
  std::vector<rvdla_dla_build> builds;
  bool reconfigured = false;
  Hertz clock_hz = 0;  // Of their arrays. 0: the system's.
  Cycles reconfiguration = 0;
  memory::PortTiming link;

  std::size_t engines() const { return reconfigured ? 1 : builds.size(); }
};

struct FaultConfig {
  memory::Span bus_errors;
  std::uint32_t hanging_list = 0;  // Counting from 1.
};

struct PlatformConfig {
  Hertz clock_hz = 0;
  Hertz timer_hz = 0;
  Cycles quantum = 0;
  core::Config core;
  memory::BusShape bus;
  std::uint32_t device_wait_states = 0;
  MemoryConfig ram;
  MemoryConfig external;
  AcceleratorConfig accelerator;
  CameraConfig camera;
  RtlConfig rtl;
  FaultConfig faults;

  dla::Clocks clocks() const {
    return {clock_hz, accelerator.clock_hz != 0 ? accelerator.clock_hz : clock_hz};
  }
};

// SystemC elaborates once, so a process can have one Platform in its life.
class Platform {
 public:
  Platform(const PlatformConfig& config, Host& host);
  ~Platform();

  // Memory, in no simulated time. These fail unless the range lies within one memory.
  bool holds(Address address, Bytes bytes) const;
  std::optional<std::string_view> read(Address address, Bytes bytes) const;
  bool write(Address address, std::string_view data);

  // Totals since power-on, in no simulated time. Nothing while the engine is busy, or if there is
  // none.
  std::optional<rvdla_dla_counters> counters(std::size_t engine);

  void show(camera::Scenes scenes);
  const camera::Ov7670& sensor() const;
  const camera::CaptureStatistics& capture_statistics() const;

  const Traffic& traffic() const;

  void attach(Probe& probe);
  // For probes, while the model of the core runs. None of these changes a cycle.
  core::Context& core();
  // Brings memory up to date with the DMA masters.
  void synchronise();
  std::optional<std::uint32_t> read_register(Address address);

  Outcome run(const Boot& boot);

 private:
  struct System;
  std::unique_ptr<System> system_;
};

}  // namespace rvdla::sim
