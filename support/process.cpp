#include "support/process.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>

#include <boost/iostreams/device/file_descriptor.hpp>
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
#include <boost/process/search_path.hpp>
#include <boost/process/start_dir.hpp>
#include <filesystem>
#include <thread>

#include "support/files.hpp"

namespace rvdla {
namespace {

namespace bp = boost::process;
using namespace std::chrono_literals;

void end_with(pid_t parent, int signal) {
  prctl(PR_SET_PDEATHSIG, signal);
  if (getppid() != parent) _exit(EXIT_FAILURE);
}

std::string make_temporary_folder() {
  std::string pattern = std::filesystem::temp_directory_path() / "rvdla-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), pattern);
  return pattern;
}

}  // namespace

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  std::error_code none;
  return std::filesystem::absolute(bp::search_path(name), none);
}

struct Process::Handle {
  bp::child child;
};

Process::Process(const std::vector<std::string>& words, const Options& options)
    : handle_(std::make_unique<Handle>()), stop_signal_(options.in_background ? SIGKILL : SIGTERM) {
  const std::string program = find_program(words[0]);
  if (program.empty()) throw std::system_error(ENOENT, std::generic_category(), words[0]);
  const auto set_up = [&, parent = getpid()](auto& /*executor*/) {
    if (options.in_background) setpgid(0, 0);
    end_with(parent, stop_signal_);
    alarm(options.timeout_seconds);
  };
  const auto& [input, output, errors] = options.streams;
  // Unlike fork, vfork takes no longer as this process grows.
  handle_->child = bp::child(
      bp::exe = program, bp::args = std::vector(words.begin() + 1, words.end()),
      bp::posix::fd.bind(0, input), bp::posix::fd.bind(1, output), bp::posix::fd.bind(2, errors),
      bp::start_dir = options.folder, bp::posix::use_vfork, bp::extend::on_exec_setup = set_up);
}

Process::Process(const std::function<int()>& work)
    : handle_(std::make_unique<Handle>()), stop_signal_(SIGTERM) {
  std::fflush(nullptr);  // Or both would print what is buffered.
  const pid_t parent = getpid();
  pid_t copy = fork();
  if (copy < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (copy == 0) {
    end_with(parent, stop_signal_);
    _exit(work());
  }
  handle_->child = bp::child(copy);
}

Process::~Process() {
  std::error_code ignored;
  if (handle_->child.running(ignored)) kill(id(), stop_signal_);
  handle_->child.wait(ignored);
}

int Process::id() const { return handle_->child.id(); }

bool Process::running() { return handle_->child.running(); }

int Process::wait() {
  handle_->child.wait();
  const int status = handle_->child.native_exit_code();
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

BuildFolder::BuildFolder(std::string purpose, std::function<void(const std::string&)> say)
    : purpose_(std::move(purpose)), say_(std::move(say)), folder_(make_temporary_folder()) {}

std::string BuildFolder::run(const std::vector<std::string>& words) const try {
  const boost::iostreams::file_descriptor_sink log(*this / "log");
  Process tool(words, {{STDIN_FILENO, log.handle(), log.handle()}, false, 0, folder_.path()});
  for (auto waited = 20ms; tool.running(); waited += 20ms) {
    std::this_thread::sleep_for(20ms);
    if (waited % 10s == 0s) say_(fmt::format("  {} has run for {} s", words[0], waited / 1s));
  }
  std::string printed = read_file(*this / "log", "log");
  if (tool.wait() == 0) return printed;
  constexpr std::size_t kShown = 2000;
  printed.erase(0, printed.size() - std::min(printed.size(), kShown));
  throw std::runtime_error(fmt::format("{} failed:\n{}", words[0], printed));
} catch (const std::system_error& error) {
  throw std::runtime_error(
      fmt::format("cannot run {}, which {} needs: {}", words[0], purpose_, error.code().message()));
}

}  // namespace rvdla
