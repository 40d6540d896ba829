// Puts the subsystems and the small devices together, at their places in the memory map.

#include "tlm/platform.hpp"

#include <algorithm>

#include "spec/registers.h"
#include "tlm/devices/alarm.hpp"
#include "tlm/devices/dma.hpp"
#include "tlm/devices/host_devices.hpp"
#include "tlm/devices/htif.hpp"
#include "tlm/devices/uart.hpp"
#include "tlm/extension.hpp"
#include "tlm/rtl/block.hpp"
#include "tlm/subsystems/accelerator_subsystem.hpp"
#include "tlm/subsystems/camera_subsystem.hpp"
#include "tlm/subsystems/core_complex.hpp"
#include "tlm/subsystems/memories.hpp"

// The SystemC library refers to this, but only its own main(), which we replace, would call it.
[[gnu::weak]] int sc_main(int /*argc*/, char** /*argv*/) { std::abort(); }

namespace rvdla::sim {

struct Platform::System {
  System(const PlatformConfig& config, Host& host)
      : host(host),
        complex(config, host),
        memories(config),
        finisher("finisher", complex.clock),
        uart("uart", complex.clock, host),
        marker("marker", complex.clock, host),
        dma("dma", complex.clock, config.bus),
        alarm("alarm", complex.clock),
        imaging(config, complex, memories, host),
        accelerators(complex) {
    map_devices(config);
    uart.interrupt.out(complex.plic.source(RVDLA_UART_INTERRUPT));
    alarm.interrupt.out(complex.plic.source(RVDLA_ALARM_INTERRUPT));
    finisher.on_end = [this](Ending ending, std::uint32_t code) { complex.cpu.end(ending, code); };
    connect_marker();

    Board board(complex.clock, complex.bus, complex.plic);
    for (const Extension& extend : extensions()) users_devices.push_back(extend(board));
  }

  // Addresses are decoded in this order, so the busiest come first. It is also the order in which
  // the DMA masters win a tie.
  void map_devices(const PlatformConfig& config) {
    Interconnect& bus = complex.bus;
    bus.map_memory(memories.ram.socket, {RVDLA_RAM_BASE, config.ram.bytes}, config.ram.timing,
                   config.ram.fetch_timing);
    bus.map_device(imaging.gpio.socket, {RVDLA_GPIO_BASE, RVDLA_GPIO_SIZE});
    bus.map_memory(memories.external.socket, {RVDLA_EXTERNAL_BASE, config.external.bytes},
                   config.external.timing, config.external.fetch_timing);
    bus.map_device(uart.socket, {RVDLA_UART_BASE, RVDLA_UART_SIZE});
    bus.map_device(complex.clint.socket, {RVDLA_CLINT_BASE, RVDLA_CLINT_SIZE});
    bus.map_device(complex.plic.socket, {RVDLA_PLIC_BASE, RVDLA_PLIC_SIZE});
    bus.map_device(marker.socket, {RVDLA_MARKER_BASE, RVDLA_MARKER_SIZE});
    bus.map_device(finisher.socket, {RVDLA_FINISHER_BASE, RVDLA_FINISHER_SIZE});
    accelerators.attach(config);
    memories.add_local_memories(config.accelerator, bus);
    complex.add_master(dma, {RVDLA_DMA_BASE, RVDLA_DMA_SIZE}, RVDLA_DMA_INTERRUPT);
    complex.add_master(imaging.capture, {RVDLA_CAPTURE_BASE, RVDLA_CAPTURE_SIZE},
                       RVDLA_CAPTURE_INTERRUPT);
    bus.map_device(alarm.socket, {RVDLA_ALARM_BASE, RVDLA_ALARM_SIZE});
  }

  void connect_marker() {
    marker.read_mcycle = [this](Cycles at) { return complex.cpu.mcycle(at); };
    marker.on_frame = [this](Address record) { return imaging.announce_frame(record); };
    marker.on_capture_done = [this](Cycles at) { imaging.end_capture(at); };
    marker.on_input_done = [this](Cycles at) {
      imaging.camera.monitor().result(at);
      host.input_done_at(at);
    };
  }

  void add_htif(const Boot& boot) {
    Htif::Target target;
    target.locate = [this](Address address, Bytes bytes) {
      return memories.locate(address, bytes);
    };
    target.written = [this](Address address, Bytes bytes) { complex.report_write(address, bytes); };
    target.pause = [this] { complex.cpu.pause(); };
    target.end = finisher.on_end;
    Htif& probe = htif.emplace(boot, std::move(target), host);
    complex.cpu.probes.push_back(&probe);
  }

  Host& host;
  CoreComplex complex;
  Memories memories;
  Finisher finisher;
  Uart uart;
  Marker marker;
  Dma dma;
  Alarm alarm;
  CameraSubsystem imaging;
  AcceleratorSubsystem accelerators;
  std::optional<Htif> htif;
  std::vector<std::shared_ptr<sc_core::sc_module>> users_devices;
};

Platform::Platform(const PlatformConfig& config, Host& host)
    : system_(std::make_unique<System>(config, host)) {}

Platform::~Platform() = default;

bool Platform::holds(Address address, Bytes bytes) const {
  return system_->memories.locate(address, bytes) != nullptr;
}

std::optional<std::string_view> Platform::read(Address address, Bytes bytes) const {
  const std::uint8_t* place = system_->memories.locate(address, bytes);
  if (place == nullptr) return std::nullopt;
  return std::string_view(reinterpret_cast<const char*>(place), bytes);
}

bool Platform::write(Address address, std::string_view data) {
  std::uint8_t* place = system_->memories.locate(address, data.size());
  if (place == nullptr) return false;
  std::copy(data.begin(), data.end(), place);
  system_->complex.report_write(address, data.size());
  return true;
}

std::optional<rvdla_dla_counters> Platform::counters(std::size_t engine) {
  return system_->accelerators.counters(engine);
}

void Platform::show(camera::Scenes scenes) {
  system_->imaging.camera.sensor().show(std::move(scenes));
}

const camera::Ov7670& Platform::sensor() const { return system_->imaging.camera.sensor(); }

const camera::CaptureStatistics& Platform::capture_statistics() const {
  return system_->imaging.camera.monitor().statistics();
}

const Traffic& Platform::traffic() const { return system_->complex.bus.traffic; }

void Platform::attach(Probe& probe) { system_->complex.cpu.probes.push_back(&probe); }

core::Context& Platform::core() { return system_->complex.cpu.context(); }

void Platform::synchronise() { system_->complex.cpu.synchronise(); }

std::optional<std::uint32_t> Platform::read_register(Address address) {
  return system_->complex.cpu.peek_register(address);
}

Outcome Platform::run(const Boot& boot) {
  Cpu& cpu = system_->complex.cpu;
  cpu.set_boot(boot);
  if (boot.tohost) system_->add_htif(boot);
  try {
    cpu.simulate();
  } catch (const sc_core::sc_report&) {
    Block::rethrow_failure();
    throw;
  }
  Outcome outcome = cpu.outcome();
  if (system_->htif) outcome.tohost = system_->htif->last_request();
  system_->imaging.camera.end_waves(outcome.hart.counters.cycles);
  Block::end_waves();
  return outcome;
}

}  // namespace rvdla::sim
