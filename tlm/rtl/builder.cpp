#include "tlm/rtl/builder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <filesystem>
#include <map>
#include <sstream>
#include <thread>

#include "support/error.hpp"
#include "support/files.hpp"

namespace rvdla::sim {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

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
  std::vector<fs::path> paths{root / "glue.cpp", root / "rvdla_spec.sv"};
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
              "--x-assign",  "0",
              "--x-initial", "0",
              "-Wno-fatal",  "-Wno-lint",
              "-CFLAGS",     "-fPIC -fvisibility=hidden",
              "-LDFLAGS",    "-shared",
              "-o",          "block.so",
              "-y",          ".",
              "glue.cpp",    "rvdla_spec.sv"};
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

// A folder of its own for each build, so that builds can run side by side. It is under the system's
// temporary folder because make cannot work in a path with a space.
class Workshop {
 public:
  explicit Workshop(const RtlConfig& config) : config_(config) {
    std::string pattern = fs::temp_directory_path() / "rvdla-rtl-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), pattern);
    }
    folder_ = pattern;
  }
  ~Workshop() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;

  std::string operator/(const std::string& name) const { return folder_ / name; }

  void run(Words words) const {
    const pid_t child = start(words);
    const auto began = std::chrono::steady_clock::now();
    auto next_report = began + 10s;
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
      std::this_thread::sleep_for(20ms);
      if (std::chrono::steady_clock::now() < next_report) continue;
      config_.say(fmt::format("  {} has run for {} s", words[0], (next_report - began) / 1s));
      next_report += 10s;
    }
    if (status == 0) return;
    const std::string log = read_file(*this / "log", "log");
    constexpr std::size_t kShown = 2000;
    throw std::runtime_error(fmt::format("{} failed on the RTL:\n{}", words[0],
                                         log.substr(log.size() - std::min(log.size(), kShown))));
  }

 private:
  pid_t start(Words& words) const {
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder_.c_str());
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "log", O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error == 0) return child;
    throw std::runtime_error(fmt::format("cannot run {}, which RTL simulation needs: {}", words[0],
                                         std::strerror(error)));
  }

  const RtlConfig& config_;
  fs::path folder_;
};

// Verilator declares each port as, for example, VL_IN8(&clk_i,0,0);
std::string list_ports(const std::string& header) {
  std::string list;
  std::istringstream lines(header);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("VL_IN") == std::string::npos && line.find("VL_OUT") == std::string::npos)
      continue;
    const std::size_t start = line.find('&') + 1;
    list += fmt::format("PORT({})\n", line.substr(start, line.find(',') - start));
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
  const Workshop workshop(config);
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
