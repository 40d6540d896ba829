// The one place where devices are wired together.

#include "tlm/platform.hpp"

#include "models/core/core.hpp"
#include "spec/registers.h"
#include "tlm/cpu.hpp"
#include "tlm/devices/accelerator.hpp"
#include "tlm/devices/camera.hpp"
#include "tlm/devices/clint.hpp"
#include "tlm/devices/dma.hpp"
#include "tlm/devices/host_devices.hpp"
#include "tlm/devices/plic.hpp"
#include "tlm/devices/uart.hpp"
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
    return std::make_unique<RtlArbiter>(config.rtl, config.bus);
  return std::make_unique<memory::Arbiter>(config.bus);
}

}  // namespace

struct Platform::System {
  System(const PlatformConfig& config, Host& host)
      : clock(config.clock_hz),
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
        camera(clock, config.xclk_hz) {
    cpu.data.bind(bus.core_data);
    cpu.instructions.bind(bus.core_fetch);
    bus.on_master_write = [this](Address address, Bytes bytes) { cpu.written(address, bytes); };

    // Decoding is in this order, so the busiest come first.
    bus.map_memory(ram.socket, {RVDLA_RAM_BASE, ram.size()}, config.ram.timing);
    bus.map_device(gpio.socket, {RVDLA_GPIO_BASE, RVDLA_GPIO_SIZE});
    bus.map_memory(external.socket, {RVDLA_EXTERNAL_BASE, external.size()}, config.external.timing);
    bus.map_device(uart.socket, {RVDLA_UART_BASE, RVDLA_UART_SIZE});
    bus.map_device(clint.socket, {RVDLA_CLINT_BASE, RVDLA_CLINT_SIZE});
    bus.map_device(plic.socket, {RVDLA_PLIC_BASE, RVDLA_PLIC_SIZE});
    bus.map_device(marker.socket, {RVDLA_MARKER_BASE, RVDLA_MARKER_SIZE});
    bus.map_device(finisher.socket, {RVDLA_FINISHER_BASE, RVDLA_FINISHER_SIZE});
    constexpr memory::Span kDla{RVDLA_DLA_BASE, RVDLA_DLA_SIZE};
    if (config.rtl.dla) {
      rtl_accelerator.emplace("accelerator", clock, config.rtl, config.bus, config.accelerator,
                              bus);
      add_master(*rtl_accelerator, kDla, RVDLA_DLA_INTERRUPT);
    } else {
      accelerator.emplace("accelerator", clock, config.bus, config.accelerator);
      add_master(*accelerator, kDla, RVDLA_DLA_INTERRUPT);
    }
    add_master(dma, {RVDLA_DMA_BASE, RVDLA_DMA_SIZE}, RVDLA_DMA_INTERRUPT);

    uart.interrupt.out(plic.source(RVDLA_UART_INTERRUPT));
    connect(clint.software_interrupt, core_interrupts[0], cpu.software_interrupt);
    connect(clint.timer_interrupt, core_interrupts[1], cpu.timer_interrupt);
    connect(plic.interrupt, core_interrupts[2], cpu.external_interrupt);
    cpu.read_timer = [this](Cycles at) { return clint.mtime(at); };

    gpio.pins(camera);
    marker.on_capture_done = [this] { camera.next_picture(); };
    finisher.on_end = [this](Ending ending, std::uint32_t code) { cpu.end(ending, code); };
  }

  template <typename Device>
  void add_master(Device& device, const memory::Span& registers, unsigned interrupt) {
    bus.map_device(device.socket, registers);
    bus.add_master(device.master(), device.memory_socket);
    if constexpr (std::is_base_of_v<MasterDevice, Device>) {
      device.on_start = [this](Cycles at) { bus.reschedule(at); };
    }
    device.interrupt.out(plic.source(interrupt));
  }

  static void connect(InterruptLine& from, sc_core::sc_signal<bool>& wire,
                      sc_core::sc_in<bool>& to) {
    from.out(wire);
    to(wire);
  }

  std::uint8_t* locate(Address address, Bytes bytes) const {
    const bool is_external = address >= RVDLA_EXTERNAL_BASE;
    const Memory& memory = is_external ? external : ram;
    const Address offset = address - (is_external ? RVDLA_EXTERNAL_BASE : RVDLA_RAM_BASE);
    return offset + bytes <= memory.size() ? memory.data() + offset : nullptr;
  }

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
  std::optional<Accelerator> accelerator;
  std::optional<RtlAccelerator> rtl_accelerator;
  Camera camera;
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
  system_->cpu.written(address, data.size());
  return true;
}

void Platform::show(std::vector<camera::Picture> pictures) {
  system_->camera.show(std::move(pictures));
}

const std::set<std::uint8_t>& Platform::unmodelled_camera_registers() const {
  return system_->camera.sensor().unmodelled_writes();
}

Outcome Platform::run(const Boot& boot) {
  system_->cpu.set_boot(boot);
  sc_core::sc_start();
  return system_->cpu.outcome();
}

}  // namespace rvdla::sim
