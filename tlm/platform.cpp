// The one place where devices are wired together.

#include "tlm/platform.hpp"

#include <cstring>
#include <deque>

#include "models/core/core.hpp"
#include "models/dla/counters.hpp"
#include "spec/frame_sizes.h"
#include "spec/registers.h"
#include "tlm/cpu.hpp"
#include "tlm/devices/accelerator.hpp"
#include "tlm/devices/alarm.hpp"
#include "tlm/devices/capture.hpp"
#include "tlm/devices/clint.hpp"
#include "tlm/devices/dma.hpp"
#include "tlm/devices/host_devices.hpp"
#include "tlm/devices/htif.hpp"
#include "tlm/devices/loader.hpp"
#include "tlm/devices/plic.hpp"
#include "tlm/devices/uart.hpp"
#include "tlm/extension.hpp"
#include "tlm/interconnect.hpp"
#include "tlm/memory.hpp"
#include "tlm/rtl/rtl_accelerator.hpp"
#include "tlm/rtl/rtl_arbiter.hpp"
#include "tlm/rtl/rtl_core.hpp"

// The SystemC library refers to this, but only its own main(), which we replace, would call it.
[[gnu::weak]] int sc_main(int /*argc*/, char** /*argv*/) { std::abort(); }

namespace rvdla::sim {

namespace {

Cpu::MakeCore core_maker(const PlatformConfig& config) {
  if (!config.rtl.core) {
    return [settings = config.core](core::Bus& bus, const core::DirectMemory& ram, Address entry) {
      return std::make_unique<core::Core>(settings, bus, ram, entry);
    };
  }
  // Verilating happens now, so that it is no part of the run's time.
  const auto block = RtlCore::build(config.rtl, config.core.isa);
  return [block](core::Bus& bus, const core::DirectMemory& ram, Address entry) {
    return std::make_unique<RtlCore>(block, bus, ram, entry);
  };
}

std::unique_ptr<memory::Arbiter> make_arbiter(const PlatformConfig& config) {
  if (config.rtl.core && config.rtl.dla)
    return std::make_unique<RtlArbiter>(config.rtl, config.bus, config.accelerator.engines() + 2);
  return std::make_unique<memory::Arbiter>(config.bus);
}

}  // namespace

struct Platform::System {
  System(const PlatformConfig& config, Host& host)
      : host(host),
        clock(config.clock_hz),
        cpu("cpu", clock, core_maker(config), config.quantum, host),
        bus("bus", clock, make_arbiter(config), config.device_wait_states),
        ram("ram", config.ram.bytes),
        external("external", config.external.bytes),
        finisher("finisher", clock),
        clint("clint", clock, config.timer_hz),
        plic("plic", clock),
        uart("uart", clock, host),
        marker("marker", clock, host),
        gpio("gpio", clock),
        dma("dma", clock, config.bus),
        alarm("alarm", clock),
        camera(clock, config.camera),
        capture("capture", clock, config.bus, camera) {
    cpu.data.bind(bus.core_data);
    cpu.instructions.bind(bus.core_fetch);
    bus.on_master_write = [this](Address address, Bytes bytes) { written(address, bytes); };
    bus.inject_errors(config.faults.bus_errors);

    // Decoding is in this order, so the busiest come first.
    bus.map_memory(ram.socket, {RVDLA_RAM_BASE, ram.size()}, config.ram.timing);
    bus.map_device(gpio.socket, {RVDLA_GPIO_BASE, RVDLA_GPIO_SIZE});
    bus.map_memory(external.socket, {RVDLA_EXTERNAL_BASE, external.size()}, config.external.timing);
    bus.map_device(uart.socket, {RVDLA_UART_BASE, RVDLA_UART_SIZE});
    bus.map_device(clint.socket, {RVDLA_CLINT_BASE, RVDLA_CLINT_SIZE});
    bus.map_device(plic.socket, {RVDLA_PLIC_BASE, RVDLA_PLIC_SIZE});
    bus.map_device(marker.socket, {RVDLA_MARKER_BASE, RVDLA_MARKER_SIZE});
    bus.map_device(finisher.socket, {RVDLA_FINISHER_BASE, RVDLA_FINISHER_SIZE});
    for (std::size_t i = 0; i < config.accelerator.engines(); ++i) add_engine(config, i);
    add_loader(config.accelerator);
    add_master(dma, {RVDLA_DMA_BASE, RVDLA_DMA_SIZE}, RVDLA_DMA_INTERRUPT);
    add_master(capture, {RVDLA_CAPTURE_BASE, RVDLA_CAPTURE_SIZE}, RVDLA_CAPTURE_INTERRUPT);
    bus.map_device(alarm.socket, {RVDLA_ALARM_BASE, RVDLA_ALARM_SIZE});
    alarm.interrupt.out(plic.source(RVDLA_ALARM_INTERRUPT));

    uart.interrupt.out(plic.source(RVDLA_UART_INTERRUPT));
    connect(clint.software_interrupt, core_interrupts[0], cpu.software_interrupt);
    connect(clint.timer_interrupt, core_interrupts[1], cpu.timer_interrupt);
    connect(plic.interrupt, core_interrupts[2], cpu.external_interrupt);
    cpu.read_timer = [this](Cycles at) { return clint.mtime(at); };

    marker.read_mcycle = [this](Cycles at) { return cpu.mcycle(at); };

    add_camera(host);
    Board board(clock, bus, plic);
    for (const Extension& extend : extensions()) users_devices.push_back(extend(board));
    finisher.on_end = [this](Ending ending, std::uint32_t code) { cpu.end(ending, code); };
  }

  void written(Address address, Bytes bytes) {
    cpu.written(address, bytes);
    for (Probe* probe : cpu.probes) probe->written(address, bytes);
  }

  void worked(std::string_view device, Cycles start, Cycles end) {
    for (Probe* probe : cpu.probes) probe->worked(device, start, end);
  }

  void add_htif(const Boot& boot) {
    Htif::Target target;
    target.locate = [this](Address address, Bytes bytes) { return locate(address, bytes); };
    target.written = [this](Address address, Bytes bytes) { written(address, bytes); };
    target.pause = [this] { cpu.pause(); };
    target.end = finisher.on_end;
    cpu.probes.push_back(&htif.emplace(boot, std::move(target), host));
  }

  void add_camera(Host& host) {
    gpio.pins(camera);
    camera.before_change = [this](Cycles at) {
      if (capture.busy()) bus.advance(at);
    };
    camera.after_change = [this](Cycles at) {
      if (!capture.busy()) return;
      capture.master().look_again(at);
      bus.reschedule(at);
    };
    cpu.on_store = [this](Address address) {
      if (camera.monitor().is_watching(address)) camera.monitor().stored(address);
    };
    marker.on_frame = [this](Address record) {
      rvdla_frame frame{};
      const std::uint8_t* place = locate(record, sizeof frame);
      if (place != nullptr) std::memcpy(&frame, place, sizeof frame);
      constexpr std::uint32_t kMaxSide = 1024;
      if (frame.width - 1 >= kMaxSide || frame.width % 2 != 0 || frame.height - 1 >= kMaxSide ||
          frame.pixel_format > RVDLA_PIXEL_FORMAT_GREY ||
          locate(frame.address, rvdla_frame_bytes(&frame)) == nullptr) {
        return false;
      }
      cpu.watch(frame.address, rvdla_frame_bytes(&frame));
      camera.monitor().announce(frame);
      return true;
    };
    marker.on_capture_done = [this, &host](Cycles at) {
      camera.next_picture(at);
      const std::optional<rvdla_frame> frame = camera.monitor().done(at);
      if (!frame) return;
      host.frame_captured(*frame);
      if (const auto start = camera.monitor().frame_start()) worked("camera", *start, at);
    };
    marker.on_input_done = [this, &host](Cycles at) {
      camera.monitor().result(at);
      host.input_done();
    };
  }

  void add_engine(const PlatformConfig& config, std::size_t index) {
    const AcceleratorConfig& all = config.accelerator;
    const auto bitstreams = all.reconfigured ? all.builds : std::vector{all.builds[index]};
    const std::string name = "accelerator" + std::to_string(index);
    const auto add = [&](auto& engine) {
      add_master(engine,
                 {static_cast<Address>(RVDLA_DLA_BASE + index * RVDLA_DLA_SIZE), RVDLA_DLA_SIZE},
                 RVDLA_DLA_INTERRUPT + index);
      engines.push_back(&engine);
    };
    if (config.rtl.dla) {
      add(rtl_accelerators.emplace_back(name.c_str(), clock, config.clocks(), config.rtl,
                                        config.bus, bitstreams, index, bus));
    } else {
      add(accelerators.emplace_back(name.c_str(), clock, config.clocks(), config.bus, bitstreams));
      accelerators.back().hangs = [this, nth = config.faults.hanging_list] {
        return ++lists == nth;
      };
      accelerators.back().master().on_command = [this, index](const dla::CommandEvent& event) {
        for (Probe* probe : cpu.probes) probe->command(index, event);
      };
    }
    if (index == 0) return;
    Memory& local = local_memories.emplace_back((name + "_memory").c_str(), RVDLA_LINK_BYTES);
    const Address offset = index * RVDLA_LINK_BYTES;
    bus.map_memory(local.socket, {RVDLA_LINK_LOCAL_BASE + offset, local.size()}, {});
    bus.map_memory(local.second_port, {RVDLA_LINK_REMOTE_BASE + offset, local.size()}, all.link);
  }

  void add_loader(const AcceleratorConfig& config) {
    loader = std::make_unique<Loader>("loader", clock, *engines.front(),
                                      config.reconfigured ? config.builds.size() : 1,
                                      config.reconfiguration);
    bus.map_device(loader->socket, {RVDLA_LOADER_BASE, RVDLA_LOADER_SIZE});
    loader->interrupt.out(plic.source(RVDLA_LOADER_INTERRUPT));
    loader->on_unload = [this](const rvdla_dla_counters& last) { unloaded = unloaded + last; };
  }

  template <typename Device>
  void add_master(Device& device, const memory::Span& registers, unsigned interrupt) {
    bus.map_device(device.socket, registers);
    bus.add_master(device.master(), device.memory_socket);
    if constexpr (std::is_base_of_v<TaskDevice, Device>) {
      device.on_start = [this](Cycles at) { bus.reschedule(at); };
      device.on_idle = [this, &device](Cycles start, Cycles end) {
        worked(device.basename(), start, end);
      };
    }
    device.interrupt.out(plic.source(interrupt));
  }

  static void connect(InterruptLine& from, sc_core::sc_signal<bool>& wire,
                      sc_core::sc_in<bool>& to) {
    from.out(wire);
    to(wire);
  }

  std::uint8_t* locate(Address address, Bytes bytes) const {
    const auto within = [&](const Memory& memory, Address base) {
      return Bytes{address - base} + bytes <= memory.size() ? memory.data() + (address - base)
                                                            : nullptr;
    };
    if (address >= RVDLA_EXTERNAL_BASE) return within(external, RVDLA_EXTERNAL_BASE);
    if (address >= RVDLA_RAM_BASE) return within(ram, RVDLA_RAM_BASE);
    const std::size_t engine = address / RVDLA_LINK_BYTES % RVDLA_LINK_MAX_ENGINES;
    if (address < RVDLA_LINK_LOCAL_BASE || engine == 0 || engine >= engines.size()) return nullptr;
    return within(local_memories[engine - 1], address - address % RVDLA_LINK_BYTES);
  }

  Host& host;
  Clock clock;
  Cpu cpu;
  Interconnect bus;
  Memory ram;
  Memory external;
  Finisher finisher;
  Clint clint;
  Plic plic;
  Uart uart;
  Marker marker;
  Gpio gpio;
  Dma dma;
  std::deque<Accelerator> accelerators;
  std::deque<RtlAccelerator> rtl_accelerators;
  std::vector<Engine*> engines;
  std::deque<Memory> local_memories;
  std::unique_ptr<Loader> loader;
  rvdla_dla_counters unloaded{};  // Of the first engine's earlier bitstreams.
  std::uint64_t lists = 0;        // Started on any engine.
  Alarm alarm;
  Camera camera;
  Capture capture;
  std::optional<Htif> htif;
  std::vector<std::shared_ptr<sc_core::sc_module>> users_devices;
  sc_core::sc_vector<sc_core::sc_signal<bool>> core_interrupts{"core_interrupt", 3};
};

Platform::Platform(const PlatformConfig& config, Host& host)
    : system_(std::make_unique<System>(config, host)) {}

Platform::~Platform() = default;

bool Platform::holds(Address address, Bytes bytes) const {
  return system_->locate(address, bytes) != nullptr;
}

std::optional<std::string_view> Platform::read(Address address, Bytes bytes) const {
  const std::uint8_t* place = system_->locate(address, bytes);
  if (place == nullptr) return std::nullopt;
  return std::string_view(reinterpret_cast<const char*>(place), bytes);
}

bool Platform::write(Address address, std::string_view data) {
  std::uint8_t* place = system_->locate(address, data.size());
  if (place == nullptr) return false;
  std::copy(data.begin(), data.end(), place);
  system_->written(address, data.size());
  return true;
}

std::optional<rvdla_dla_counters> Platform::counters(std::size_t engine) {
  if (engine >= system_->engines.size()) return std::nullopt;
  const std::optional<rvdla_dla_counters> now = system_->engines[engine]->counters();
  return now && engine == 0 ? *now + system_->unloaded : now;
}

void Platform::show(camera::Scenes scenes) { system_->camera.sensor().show(std::move(scenes)); }

const camera::Ov7670& Platform::sensor() const { return system_->camera.sensor(); }

const camera::CaptureStatistics& Platform::capture_statistics() const {
  return system_->camera.monitor().statistics();
}

const Traffic& Platform::traffic() const { return system_->bus.traffic; }

void Platform::attach(Probe& probe) { system_->cpu.probes.push_back(&probe); }

core::Context& Platform::core() { return system_->cpu.context(); }

void Platform::synchronise() { system_->cpu.synchronise(); }

std::optional<std::uint32_t> Platform::read_register(Address address) {
  return system_->cpu.peek_register(address);
}

Outcome Platform::run(const Boot& boot) {
  system_->cpu.set_boot(boot);
  if (boot.tohost) system_->add_htif(boot);
  try {
    system_->cpu.simulate();
  } catch (const sc_core::sc_report&) {
    Block::rethrow_failure();
    throw;
  }
  Outcome outcome = system_->cpu.outcome();
  if (system_->htif) outcome.tohost = system_->htif->last_request();
  system_->camera.end_waves(outcome.hart.counters.cycles);
  Block::end_waves();
  return outcome;
}

}  // namespace rvdla::sim
