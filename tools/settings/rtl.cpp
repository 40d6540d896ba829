#include "tools/settings/rtl.hpp"

#include <charconv>
#include <cstdio>
#include <filesystem>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "tools/settings/plugins.hpp"

namespace rvdla::tools {
namespace {

void check_core(const core::Config& core) {
  const auto refuse = [](std::string_view what) {
    return InputError("the RTL core has {}; with these settings, use --rtl dla", what);
  };
  const auto has_timing_of = [&core](const std::string& profile) {
    const Settings settings = load_settings("", {"core.profile=" + profile});
    return bytes_of(core.timing) == bytes_of(settings.platform.core.timing);
  };
  if (!has_timing_of("ibex-small") && !has_timing_of("ibex-maxperf")) {
    throw refuse("only the timing of core.profile ibex-small or ibex-maxperf");
  }
  if (core.isa.has(core::Extension::Zba) || core.isa.has(core::Extension::Zbb)) {
    throw refuse("no core.isa beyond rv32imac_xdot");
  }
  if (core.user_mode == core::UserMode::Always) throw refuse("no user mode (core.user_mode)");
}

void check_plugins(const sim::PlatformConfig& platform, const std::string& blocks) {
  const bool has_verilog = runs_users_verilog(platform);
  if (blocks == "plugins" && !has_verilog)
    throw InputError("--rtl plugins needs a platform with a plug-in that has Verilog");
  if (has_verilog && platform.restarts)
    throw InputError("a plug-in's Verilog cannot be reset during a run; set reset=end");
  if (!platform.rtl.core) return;
  for (const sim::PluginConfig& plugin : platform.plugins) {
    if (plugin.kind == sim::PluginKind::Device) continue;
    throw InputError("rvdla's RTL core cannot run with the plug-in {}; use --rtl plugins or dla",
                     plugin.name);
  }
}

sim::WaveConfig wave_config(const RtlOptions& options, Hertz clock_hz) {
  constexpr Hertz kPicoseconds = 1'000'000'000'000;
  sim::WaveConfig waves{options.waves, 0, kNever, kPicoseconds / clock_hz};
  const std::filesystem::path ending = std::filesystem::path(options.waves).extension();
  if (ending != ".fst" && ending != ".vcd") {
    throw InputError("--waves {}: the name must end in .fst or .vcd", options.waves);
  }
  if (!options.window.empty())
    std::tie(waves.first, waves.last) = parse_window("waves-window", options.window);
  return waves;
}

}  // namespace

std::pair<Cycles, Cycles> parse_window(std::string_view option, std::string_view text) {
  std::pair<Cycles, Cycles> window;
  const auto first = std::from_chars(text.begin(), text.end(), window.first);
  const bool has_colon = first.ec == std::errc() && first.ptr != text.end() && *first.ptr == ':';
  const auto last = has_colon ? std::from_chars(first.ptr + 1, text.end(), window.second) : first;
  if (!has_colon || last.ec != std::errc() || last.ptr != text.end() ||
      window.second < window.first)
    throw InputError("--{} is \"{}\", but must be two cycles, FIRST:LAST", option, text);
  return window;
}

sim::RtlConfig rtl_config(const RtlOptions& options, const Settings& settings, bool has_camera) {
  sim::RtlConfig config = settings.platform.rtl;
  config.dla = options.blocks == "dla" || options.blocks == "all";
  config.core = options.blocks == "core" || options.blocks == "all";
  const bool has_plugins = options.blocks == "plugins" || options.blocks == "all";
  if (has_plugins) config.plugins = sim::PluginChoice::Verilog;
  if (!options.blocks.empty() && !config.dla && !config.core && !has_plugins) {
    throw InputError("--rtl is \"{}\", but must be dla, core, plugins or all", options.blocks);
  }
  sim::PlatformConfig platform = settings.platform;
  platform.rtl = config;
  check_plugins(platform, options.blocks);
  const bool has_users_verilog = runs_users_verilog(platform);
  const bool has_rtl = !options.blocks.empty() || has_users_verilog;
  if (config.core) check_core(settings.platform.core);
  const sim::FaultConfig& faults = settings.platform.faults;
  if (config.dla && (faults.bus_errors.bytes != 0 || faults.hanging_list != 0))
    throw InputError("faults of the bus and the accelerator need their models; use --rtl core");
  if (!options.blocks.empty() && settings.platform.restarts)
    throw InputError("the RTL cannot be reset during a run; leave out --rtl, or set reset=end");
  if (config.stall_percent != 0 && !config.dla && !has_users_verilog)
    throw InputError("rtl_stalls needs --rtl dla or all, or a plug-in's Verilog");
  if (!options.waves.empty() && !has_rtl && !has_camera)
    throw InputError("--waves needs --rtl or --camera");
  if (!options.window.empty() && options.waves.empty())
    throw InputError("--waves-window needs --waves");
  if (!options.waves.empty()) config.waves = wave_config(options, settings.platform.clock_hz);
  if (!has_rtl && std::filesystem::path(options.waves).extension() == ".fst")
    throw InputError("--waves {}: without --rtl there are only the camera's pins, as .vcd",
                     options.waves);
  config.sources = installed_path("rtl");
  config.say = [](const std::string& message) { fmt::print(stderr, "rvdla: {}\n", message); };
  return config;
}

}  // namespace rvdla::tools
