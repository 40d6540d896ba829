#include "tools/host/simulation.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstdio>
#include <filesystem>

#include "spec/frame_sizes.h"
#include "spec/registers.h"
#include "support/output.hpp"
#include "tools/formats/picture_file.hpp"
#include "tools/host/ending.hpp"

namespace rvdla::tools {
namespace {

// So that firmware cannot fill the host's memory with marks.
constexpr std::size_t kMaxNameBytes = 256;
constexpr std::size_t kMaxNames = 1 << 16;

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
  sim::WaveConfig& waves = platform.camera.waves = platform.rtl.waves;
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
      layers_(options.inputs) {
  if (options.debug.any())
    toolbox_.emplace(options.debug, firmware, platform_, settings.platform, warn);
  if (options.timeline) platform_.attach(activity_);
  for (const ElfFile::Segment& segment : firmware.segments) {
    if (platform_.write(segment.load_address, segment.bytes)) continue;
    throw outside_memory(
        firmware,
        fmt::format("its segment of {} bytes at {:#x}", segment.bytes.size(), segment.load_address),
        settings.platform);
  }
  platform_.show(options.scenes);
  if (std::error_code error; !options.frames_folder.empty() &&
                             !std::filesystem::create_directories(options.frames_folder, error) &&
                             error)
    throw InputError("{}: cannot write frames there: {}", options.frames_folder, error.message());
  if (!platform_.holds(firmware.entry, 2)) {
    throw outside_memory(firmware, fmt::format("its entry point {:#x}", firmware.entry),
                         settings.platform);
  }
}

RunRecord Simulation::run() {
  RunRecord record;
  record.settings = settings_;
  phases_.begin("startup", 0);
  const auto start = std::chrono::steady_clock::now();
  record.outcome = platform_.run(boot_);
  record.host_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  progress_.erase();
  std::fflush(stdout);

  if (toolbox_) record.debug = toolbox_->finish(record.outcome);
  on_layer_end = nullptr;
  end_phase(record.outcome.hart.counters.cycles);
  record.phases = phases_.totals();
  // Firmware that marks no phase is not starting up all the time.
  if (record.phases.size() == 1) record.phases[0].name = "run";
  for (const LayerTotals& layer : layers_.totals()) {
    record.layers.push_back({layer, std::nullopt, std::nullopt, std::nullopt});
    if (options_.timeline && !settings_.platform.rtl.dla)
      record.layers.back().exposed_moves = exposed_moves_[layer.name];
  }
  if (options_.timeline) record.timeline = activity_.finish(record.outcome.hart.counters.cycles);
  record.traffic = platform_.traffic();
  record.frame_png = frame_png_;

  if (settings_.platform.ram.timing.wait_states != 0 && !settings_.platform.rtl.core) {
    warn_(
        "with ram.wait_states, the core's cycles are usually too high: prefetching is not "
        "modelled");
  }
  if (semihosting_.arguments_unread()) {
    warn_("the firmware never asked for its arguments; they come through semihosting");
  }
  record.inputs = results_.count;
  record.results = results_;
  if (platform_.capture_statistics().frames != 0) record.capture = platform_.capture_statistics();
  warn_of_camera();
  return record;
}

void Simulation::warn_of_camera() {
  const camera::Ov7670& sensor = platform_.sensor();
  if (!sensor.unmodelled_writes().empty()) {
    warn_(fmt::format(
        "these camera registers were given values whose effect is not modelled: {:#04x}",
        fmt::join(sensor.unmodelled_writes(), ", ")));
  }
  constexpr Hertz kMaxSccbHz = 400000;
  if (sensor.shortest_sccb_period() < settings_.platform.clock_hz / kMaxSccbHz) {
    warn_(fmt::format("SIOC ran at up to {} kHz; a real OV7670 takes at most 400",
                      settings_.platform.clock_hz / sensor.shortest_sccb_period() / 1000));
  }
  const camera::CaptureStatistics& capture = platform_.capture_statistics();
  if (capture.first_fault) warn_(describe_faults(capture));
  if (capture.frames == 0 && !options_.frames_folder.empty())
    warn_("no frame was saved, because the firmware marked none; see rvdla_mark_frame");
}

void Simulation::frame_captured(const rvdla_frame& frame) {
  const std::uint64_t index = platform_.capture_statistics().frames - 1;
  if (options_.frames_folder.empty() && !(options_.timeline && index == 0)) return;
  const std::string_view bytes = platform_.read(frame.address, rvdla_frame_bytes(&frame)).value();
  const std::string png =
      format_png(camera::decode_frame(frame, reinterpret_cast<const std::uint8_t*>(bytes.data())));
  if (index == 0) frame_png_ = png;
  if (!options_.frames_folder.empty())
    write_file(fmt::format("{}/frame{:04}.png", options_.frames_folder, index), png);
}

void Simulation::input_done_at(Cycles at) {
  if (results_.count == 0) {
    const std::vector<LayerTotals>& layers = layers_.totals();
    results_.first = at;
    results_.in_batches =
        platform_.capture_statistics().frames > 1 || (!layers.empty() && layers[0].all.runs > 1);
  }
  results_.last = at;
  ++results_.count;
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

std::optional<std::string> Simulation::name_at(Address address) const {
  for (std::string text;; ++address) {
    const auto letter = platform_.read(address, 1);
    if (!letter || text.size() == kMaxNameBytes) return std::nullopt;
    if (letter->front() == '\0') return text;
    text += letter->front() >= ' ' && letter->front() <= '~' ? letter->front() : '?';
  }
}

bool Simulation::mark_phase(Address name, Cycles at) {
  const std::optional<std::string> text = name_at(name);
  if (!text || phases_.totals().size() == kMaxNames) return false;
  end_phase(at);
  phases_.begin(*text, at);
  return true;
}

bool Simulation::mark_layer(std::size_t engine, Address name, Cycles at) {
  const std::optional<std::string> text = name_at(name);
  if (name != 0 && (!text || layers_.totals().size() == kMaxNames)) return false;
  end_layer(engine, at);
  activity_.take_exposed_moves(engine);
  if (text) layers_.begin(engine, *text, at, platform_.counters(engine));
  return true;
}

void Simulation::end_layer(std::size_t engine, Cycles at) {
  if (!layers_.is_open(engine)) return;
  const Cycles since = layers_.since(engine);
  const LayerTotals& ended = layers_.end(engine, at, platform_.counters(engine));
  activity_.add(engine == 0 ? "layers" : fmt::format("layers {}", engine), ended.name, since, at);
  exposed_moves_[ended.name] += activity_.take_exposed_moves(engine);
  if (on_layer_end) on_layer_end(ended);
}

void Simulation::end_phase(Cycles at) {
  activity_.add("phases", phases_.name(), phases_.since(), at);
  phases_.end(at);
  for (std::size_t engine = 0; engine < RVDLA_MARKER_ENGINE_LAYER_COUNT; ++engine)
    end_layer(engine, at);
}

}  // namespace rvdla::tools
