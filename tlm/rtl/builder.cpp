#include "tlm/rtl/builder.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <regex>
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

Words common_words(const std::string& top) {
  // The lint of scripts/lint covers the usual shapes; an odd one is no reason to refuse a run.
  return {"verilator", "--cc", "--exe", "--prefix", "Vblock", "--top-module", top, "--Mdir", ".",
          "-O3",
          // Verilator 5.006 can split a loop that it has made from its counter's declaration.
          "-fno-reloop", "--x-assign", "unique", "--x-initial", "unique", "-Wno-fatal", "-Wno-lint",
          "-CFLAGS", "-fPIC -fvisibility=hidden -include glue.hpp", "-LDFLAGS", "-shared", "-o",
          "block.so", "-y", ".", "glue.cpp"};
}

void add_tracing(const WaveConfig& waves, Words& words) {
  if (waves.path.empty()) return;
  words.emplace_back(fs::path(waves.path).extension() == ".fst" ? "--trace-fst" : "--trace");
}

Words verilator_command(const BlockSpec& spec, const Sources& sources, const WaveConfig& waves) {
  Words words = common_words(spec.top);
  words.insert(words.end(), {"rvdla_spec.sv", "--assert"});
  for (const auto& [name, text] : sources) {
    if (name.find("_pkg.sv") != std::string::npos) words.push_back(name);
  }
  words.push_back(spec.top + ".sv");
  for (const auto& [name, value] : spec.parameters)
    words.push_back(fmt::format("-G{}={}", name, value));
  add_tracing(waves, words);
  return words;
}

// Verilator declares each port as, for example, VL_IN8(&clk_i,0,0); Unpacked arrays are left out.
std::vector<UserBlock::Port> ports_in(const std::string& header) {
  static const std::regex kPort(R"(VL_(IN|OUT)(?:8|16|64|W)?\(&((?:__SYM__)?(\w+)),(\d+),(\d+))");
  std::vector<UserBlock::Port> ports;
  for (std::sregex_iterator found(header.begin(), header.end(), kPort), end; found != end;
       ++found) {
    const std::smatch& port = *found;
    const unsigned bits = std::abs(std::stoi(port[4]) - std::stoi(port[5])) + 1;
    ports.push_back({port[3], port[2], port[1] == "IN", bits});
  }
  return ports;
}

// Compiles what Verilator has written to the folder, and returns the library's contents.
std::string compile(const BuildFolder& folder) {
  std::string list;
  for (const UserBlock::Port& port : ports_in(read_file(folder / "Vblock.h", "Verilated header")))
    list += fmt::format("{}({})\n", port.is_input ? "INPUT" : "OUTPUT", port.member);
  write_file(folder / "ports.inc", list);
  const unsigned jobs = std::max(1U, std::thread::hardware_concurrency());
  folder.run({"make", "-f", "Vblock.mk", fmt::format("-j{}", jobs), "OPT_FAST=-O1",
              "OPT_GLOBAL=-O1", "OBJCACHE=$(shell command -v ccache)"});
  return read_file(folder / "block.so", "Verilated block");
}

Words verilator_command(const VerilogConfig& verilog, const WaveConfig& waves) {
  Words words = common_words(verilog.top);
  words.insert(words.end(), {"--assert", "--no-timing", "--relative-includes", "-Wno-style",
                             "--error-limit", "1"});
  for (const std::string& folder : verilog.include_folders) words.push_back("-I" + folder);
  for (const std::string& define : verilog.defines) words.push_back("-D" + define);
  words.insert(words.end(), verilog.files.begin(), verilog.files.end());
  for (const auto& [name, value] : verilog.parameters)
    words.push_back(fmt::format("-G{}={}", name, value));
  add_tracing(waves, words);
  return words;
}

void verilate(const PluginConfig& plugin, const BuildFolder& folder, const Words& command) try {
  folder.run(command);
} catch (const std::runtime_error& error) {
  const std::string printed = error.what();
  std::smatch found;
  if (!std::regex_search(printed, found, std::regex(R"(%Error-?(\w*): (.*))"))) throw;
  if (found.length(1) == 0) throw InputError("plug-in {}: {}", plugin.name, found.str(2));
  throw InputError("plug-in {}: {} (Verilator's {})", plugin.name, found.str(2), found.str(1));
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
  write_file(library, compile(folder));
  return library;
}

UserBlock build_user_block(const PluginConfig& plugin, const RtlConfig& config) {
  const VerilogConfig& verilog = plugin.verilog.value();
  const Words verilator = verilator_command(verilog, config.waves);
  Sources glue;
  for (const std::string name : {"glue.cpp", "glue.hpp"})
    glue[name] = read_file(installed_path("rtl/" + name), "RTL");

  // It has no folders' names, so a copy of the project elsewhere finds the same build.
  std::string recipe = verilator_version(config);
  for (const std::string& word : verilator) {
    const bool has_path = word[0] == '/' || word.compare(0, 2, "-I") == 0;
    recipe += (has_path ? fs::path(word).filename().string() : word) + '\n';
  }
  for (const auto& [name, text] : glue) recipe += sha256(text);
  for (const std::string& path : verilog.inputs)
    recipe += fs::path(path).filename().string() + sha256(read_file(path, "Verilog"));
  const std::string stem = cache_folder() / fmt::format("{}-{}", verilog.top, sha256(recipe));

  if (!fs::exists(stem + ".so") || !fs::exists(stem + ".h")) {
    config.say(fmt::format("Verilating {}; the build is kept for later runs", verilog.top));
    const BuildFolder folder(kPurpose, config.say);
    for (const auto& [name, text] : glue) write_file(folder / name, text);
    verilate(plugin, folder, verilator);
    write_file(stem + ".h", read_file(folder / "Vblock.h", "Verilated header"));
    write_file(stem + ".so", compile(folder));
  }
  return {stem + ".so", ports_in(read_file(stem + ".h", "Verilated header"))};
}

}  // namespace rvdla::sim
