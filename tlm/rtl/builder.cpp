#include "tlm/rtl/builder.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <sstream>
#include <thread>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/fingerprint.hpp"
#include "support/output.hpp"
#include "support/process.hpp"

namespace rvdla::sim {
namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;
using Sources = std::map<std::string, std::string>;  // Contents by file name.

constexpr const char* kPurpose = "RTL simulation";

// Empty if it is not set.
fs::path variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path cache_folder() {
  fs::path cache = variable("XDG_CACHE_HOME");
  if (cache.empty() && !variable("HOME").empty()) cache = variable("HOME") / ".cache";
  if (cache.empty())
    throw std::runtime_error("set HOME or XDG_CACHE_HOME, for the cache of RTL builds");
  return cache / "rvdla" / "rtl";
}

// Asking takes longer than a short run does, so the answer is kept until the program is replaced.
std::string verilator_version(const RtlConfig& config) {
  std::error_code absent;
  const fs::path program = fs::canonical(find_program("verilator"), absent);
  const std::string identity =
      fmt::format("{} {} {} {}", program.string(), fs::file_size(program, absent),
                  fs::last_write_time(program, absent).time_since_epoch().count(),
                  variable("VERILATOR_ROOT").string());
  const fs::path answer = cache_folder() / fmt::format("verilator-{}.txt", sha256(identity));
  if (!fs::exists(answer)) {
    const std::string version = BuildFolder(kPurpose, config.say).run({"verilator", "--version"});
    fs::create_directories(answer.parent_path());
    write_file(answer, version);
  }
  return read_file(answer, "Verilator's version");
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
  Words words{"verilator", "--cc", "--exe", "--prefix", "Vblock", "--top-module", spec.top,
              "--Mdir", ".", "-O3",
              // Verilator 5.006 can split a loop that it has made from its counter's declaration.
              "-fno-reloop", "--x-assign", "unique", "--x-initial", "unique", "-Wno-fatal",
              "-Wno-lint", "-CFLAGS", "-fPIC -fvisibility=hidden -include glue.hpp", "-LDFLAGS",
              "-shared", "-o", "block.so", "-y", ".", "glue.cpp", "rvdla_spec.sv", "--assert"};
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
  std::string recipe =
      fmt::format("{}\n{}\n", verilator_version(config), fmt::join(verilator, " "));
  for (const auto& [name, text] : sources) recipe += fmt::format("{} {}\n", name, sha256(text));
  const fs::path library = cache_folder() / fmt::format("{}-{}.so", spec.top, sha256(recipe));
  if (fs::exists(library)) return library;

  std::string shape;
  for (const auto& [name, value] : spec.parameters) shape += fmt::format(" {}={}", name, value);
  config.say(fmt::format("Verilating {}{}; the build is kept for later runs", spec.top, shape));
  const BuildFolder folder(kPurpose, config.say);
  for (const auto& [name, text] : sources) write_file(folder / name, text);
  folder.run(verilator);
  write_file(folder / "ports.inc", list_ports(read_file(folder / "Vblock.h", "Verilated header")));
  const unsigned jobs = std::max(1U, std::thread::hardware_concurrency());
  folder.run({"make", "-f", "Vblock.mk", fmt::format("-j{}", jobs), "OPT_FAST=-O1",
              "OPT_GLOBAL=-O1", "OBJCACHE=$(shell command -v ccache)"});
  write_file(library, read_file(folder / "block.so", "Verilated block"));
  return library;
}

}  // namespace rvdla::sim
