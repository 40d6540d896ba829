#include "support/workshop.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <filesystem>
#include <thread>

#include "support/files.hpp"

namespace rvdla {
namespace {

using namespace std::chrono_literals;

std::string make_folder() {
  std::string pattern = std::filesystem::temp_directory_path() / "rvdla-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), pattern);
  return pattern;
}

}  // namespace

Workshop::Workshop(std::string purpose, std::function<void(const std::string&)> say)
    : purpose_(std::move(purpose)), say_(std::move(say)), folder_(make_folder()) {}

void Workshop::run(std::vector<std::string> words) const {
  const pid_t child = start(words);
  const auto began = std::chrono::steady_clock::now();
  auto next_report = began + 10s;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    std::this_thread::sleep_for(20ms);
    if (std::chrono::steady_clock::now() < next_report) continue;
    say_(fmt::format("  {} has run for {} s", words[0], (next_report - began) / 1s));
    next_report += 10s;
  }
  if (status == 0) return;
  const std::string log = read_file(*this / "log", "log");
  constexpr std::size_t kShown = 2000;
  throw std::runtime_error(fmt::format("{} failed:\n{}", words[0],
                                       log.substr(log.size() - std::min(log.size(), kShown))));
}

int Workshop::start(std::vector<std::string>& words) const {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder_.path().c_str());
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "log", O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return child;
  throw std::runtime_error(
      fmt::format("cannot run {}, which {} needs: {}", words[0], purpose_, std::strerror(error)));
}

}  // namespace rvdla
