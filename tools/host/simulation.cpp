#include "tools/host/simulation.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstdio>
#include <filesystem>

#include "spec/registers.h"
#include "support/output.hpp"
#include "tools/record/ending.hpp"

namespace rvdla::tools {
namespace {

InputError outside_memory(const ElfFile& firmware, std::string_view what,
                          const sim::PlatformConfig& platform) {
  return InputError(
      "{}: {} is outside memory: RAM is {:#x} to {:#x} (ram.bytes), and external memory {:#x} to "
      "{:#x}; with picolibc, link with -Wl,--defsym=__flash=0x80000000,--defsym=__ram=0x80400000",
      firmware.path, what, RVDLA_RAM_BASE, RVDLA_RAM_BASE + platform.ram.bytes - 1,
      RVDLA_EXTERNAL_BASE, RVDLA_EXTERNAL_BASE + platform.external.bytes - 1);
}

// Beside the RTL's, the camera's waves have a file of their own.
sim::PlatformConfig with_pin_waves(sim::PlatformConfig platform, const RunOptions& options) {
  if (options.scenes.count == 0 || platform.rtl.waves.path.empty()) return platform;
  sim::WaveConfig& waves = platform.camera.waves;
  waves = platform.rtl.waves;
  if (platform.rtl.core || platform.rtl.dla)
    waves.path = std::filesystem::path(waves.path).replace_extension("camera.vcd");
  return platform;
}

}  // namespace

Simulation::Simulation(const Settings& settings, const ElfFile& firmware, const RunOptions& options,
                       const Warn& warn)
    : settings_(settings),
      options_(options),
      boot_(boot_of(firmware, options.max_cycles)),
      warn_(warn),
      platform_(with_pin_waves(settings.platform, options), *this),
      semihosting_(platform_, settings.platform.clock_hz, options.arguments, options.folder, warn),
      progress_(options.inputs),
      marks_(platform_, options.inputs,
             [this](const LayerTotals& layer) {
               if (on_layer_end) on_layer_end(layer);
             }),
      frames_(platform_, options.frames_folder, options.timeline) {
  if (options.debug.any())
    toolbox_.emplace(options.debug, firmware, platform_, settings.platform, warn);
  if (options.timeline) marks_.keep_timeline(!settings.platform.rtl.dla);
  for (const ElfFile::Segment& segment : firmware.segments) {
    if (platform_.write(segment.load_address, segment.bytes)) continue;
    throw outside_memory(
        firmware,
        fmt::format("its segment of {} bytes at {:#x}", segment.bytes.size(), segment.load_address),
        settings.platform);
  }
  platform_.show(options.scenes);
  if (!platform_.holds(firmware.entry, 2)) {
    throw outside_memory(firmware, fmt::format("its entry point {:#x}", firmware.entry),
                         settings.platform);
  }
}

RunRecord Simulation::run() {
  RunRecord record;
  record.settings = settings_;
  const auto start = std::chrono::steady_clock::now();
  record.outcome = platform_.run(boot_);
  record.host_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  progress_.erase();
  std::fflush(stdout);

  if (toolbox_) record.debug = toolbox_->finish(record.outcome);
  marks_.finish(record.outcome.hart.counters.cycles, record);
  record.traffic = platform_.traffic();

  if (semihosting_.arguments_unread()) {
    warn_("the firmware never asked for its arguments; they come through semihosting");
  }
  frames_.finish(record, warn_);
  return record;
}

void Simulation::input_done_at(Cycles at) {
  marks_.mark_result(at);
  progress_.input_done();
}

void Simulation::console(char letter) {
  if (!options_.show_console) return;
  progress_.erase();
  std::putchar(letter);
}

sim::HostReply Simulation::host_call(std::uint32_t operation, std::uint32_t argument, Cycles at) {
  progress_.erase();
  return semihosting_.call(operation, argument, at);
}

}  // namespace rvdla::tools
