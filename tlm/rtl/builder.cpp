#include "tlm/rtl/builder.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <sstream>
#include <thread>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/output.hpp"
#include "support/workshop.hpp"

namespace rvdla::sim {
namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;
using Sources = std::map<std::string, std::string>;  // Contents by file name.

fs::path cache_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  fs::path cache = variable("XDG_CACHE_HOME");
  if (cache.empty() && !variable("HOME").empty()) cache = variable("HOME") / ".cache";
  if (cache.empty())
    throw std::runtime_error("set HOME or XDG_CACHE_HOME, for the cache of RTL builds");
  return cache / "rvdla" / "rtl";
}

Sources read_sources(const BlockSpec& spec, const fs::path& root) {
  std::vector<fs::path> paths{root / "glue.cpp", root / "glue.hpp", root / "rvdla_spec.sv",
                              root / "rvdla_assert.svh"};
  for (const auto& entry : fs::directory_iterator(root / spec.folder)) paths.push_back(entry);
  Sources sources;
  for (const fs::path& path : paths) sources[path.filename()] = read_file(path, "RTL");
  return sources;
}

Words verilator_command(const BlockSpec& spec, const Sources& sources, const WaveConfig& waves) {
  // The lint of scripts/lint covers the usual shapes; an odd one is no reason to refuse a run.
  Words words{"verilator",   "--cc",
              "--exe",       "--prefix",
              "Vblock",      "--top-module",
              spec.top,      "--Mdir",
              ".",           "-O3",
              "--x-assign",  "unique",
              "--x-initial", "unique",
              "-Wno-fatal",  "-Wno-lint",
              "-CFLAGS",     "-fPIC -fvisibility=hidden -include glue.hpp",
              "-LDFLAGS",    "-shared",
              "-o",          "block.so",
              "-y",          ".",
              "glue.cpp",    "rvdla_spec.sv",
              "--assert"};
  for (const auto& [name, text] : sources) {
    if (name.find("_pkg.sv") != std::string::npos) words.push_back(name);
  }
  words.push_back(spec.top + ".sv");
  for (const auto& [name, value] : spec.parameters)
    words.push_back(fmt::format("-G{}={}", name, value));
  if (!waves.path.empty()) {
    words.emplace_back(fs::path(waves.path).extension() == ".fst" ? "--trace-fst" : "--trace");
  }
  return words;
}

// Verilator declares each port as, for example, VL_IN8(&clk_i,0,0);
std::string list_ports(const std::string& header) {
  std::string list;
  std::istringstream lines(header);
  for (std::string line; std::getline(lines, line);) {
    const bool is_input = line.find("VL_IN") != std::string::npos;
    if (!is_input && line.find("VL_OUT") == std::string::npos) continue;
    const std::size_t start = line.find('&') + 1;
    list += fmt::format("{}({})\n", is_input ? "INPUT" : "OUTPUT",
                        line.substr(start, line.find(',') - start));
  }
  return list;
}

}  // namespace

std::string build_block(const BlockSpec& spec, const RtlConfig& config) {
  const Sources sources = read_sources(spec, config.sources);
  const Words verilator = verilator_command(spec, sources, config.waves);
  std::string identity = fmt::to_string(fmt::join(verilator, " "));
  for (const auto& [name, text] : sources) identity += name + text;
  const fs::path library =
      cache_folder() / fmt::format("{}-{:016x}.so", spec.top, std::hash<std::string>()(identity));
  if (fs::exists(library)) return library;

  std::string shape;
  for (const auto& [name, value] : spec.parameters) shape += fmt::format(" {}={}", name, value);
  config.say(fmt::format("Verilating {}{}; the build is kept for later runs", spec.top, shape));
  const Workshop workshop("RTL simulation", config.say);
  for (const auto& [name, text] : sources) write_file(workshop / name, text);
  workshop.run(verilator);
  write_file(workshop / "ports.inc",
             list_ports(read_file(workshop / "Vblock.h", "Verilated header")));
  workshop.run({"make", "-f", "Vblock.mk",
                fmt::format("-j{}", std::max(1U, std::thread::hardware_concurrency())),
                "OPT_FAST=-O1", "OPT_GLOBAL=-O1", "OBJCACHE=$(shell command -v ccache)"});
  fs::create_directories(library.parent_path());
  write_file(library, read_file(workshop / "block.so", "Verilated block"));
  return library;
}

}  // namespace rvdla::sim
