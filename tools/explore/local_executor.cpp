#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <map>

#include "support/access.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/temporary.hpp"
#include "tools/explore/executor.hpp"
#include "tools/host/inference_firmware.hpp"

namespace rvdla::tools {
namespace {

namespace fs = std::filesystem;

int checked(int result, const std::string& what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

// A sweep that was killed leaves files there.
std::string emptied(std::string folder) {
  check_access(Access::Write, folder, "output");
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, no_folder))
    check_access(Access::Write, entry.path(), "output");
  fs::remove_all(folder);
  fs::create_directories(folder);
  return folder;
}

class LocalExecutor : public Executor {
 public:
  LocalExecutor(std::string folder, std::size_t jobs, unsigned timeout_seconds)
      : folder_(emptied(std::move(folder))), jobs_(jobs), timeout_seconds_(timeout_seconds) {}

  ~LocalExecutor() override {
    for (const auto& [process, id] : running_) {
      kill(process, SIGKILL);
      waitpid(process, nullptr, 0);
    }
  }

  std::size_t capacity() const override { return jobs_; }

  void start(std::size_t id, std::vector<std::string> arguments) override {
    // By this name, it is the same program even if a build replaces the file meanwhile.
    arguments.insert(arguments.begin(), "/proc/self/exe");
    arguments.insert(arguments.end(), {"--json", file_of(id, "json")});
    const auto open_file = [](const std::string& path, int flags) {
      return checked(open(path.c_str(), flags | O_CLOEXEC, 0600), path);
    };
    const int process = spawn(arguments,
                              {open_file("/dev/null", O_RDONLY), open_file("/dev/null", O_WRONLY),
                               open_file(file_of(id, "txt"), O_WRONLY | O_CREAT)},
                              timeout_seconds_);
    running_[process] = id;
  }

  Attempt wait() override {
    int status = 0;
    auto ended = running_.end();
    while (ended == running_.end())
      ended = running_.find(checked(waitpid(-1, &status, 0), "waiting for a simulation"));
    const std::size_t id = running_.extract(ended).mapped();
    return {id, WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
            take(file_of(id, "txt")), take(file_of(id, "json"))};
  }

 private:
  std::string file_of(std::size_t id, const char* ending) const {
    return fmt::format("{}/{}.{}", folder_.path(), id, ending);
  }

  static std::string take(const std::string& path) {
    std::string contents = fs::exists(path) ? read_file(path, "results") : "";
    fs::remove(path);
    return contents;
  }

  Temporary folder_;
  std::size_t jobs_;
  unsigned timeout_seconds_;
  std::map<int, std::size_t> running_;
};

}  // namespace

std::unique_ptr<Executor> local_executor(const std::string& folder, std::size_t jobs,
                                         unsigned timeout_seconds) {
  return std::make_unique<LocalExecutor>(folder, jobs, timeout_seconds);
}

std::vector<std::string> simulator_files() {
  std::vector<std::string> files{fs::read_symlink("/proc/self/exe")};
  for (const std::string& firmware : all_inference_firmware()) files.push_back(firmware);
  return files;
}

int spawn(std::vector<std::string> words, const std::array<int, 3>& streams,
          unsigned timeout_seconds) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const int parent = getpid();
  // Unlike fork, it takes no longer as the results grow.
  const int process = vfork();
  // NOLINTBEGIN(clang-analyzer-unix.Vfork): on Linux, these calls change only the child.
  if (process == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int i = 0; i < 3; ++i) dup2(streams[i], i);
    alarm(timeout_seconds);
    if (getppid() == parent) execvp(arguments[0], arguments.data());
    _exit(127);
  }
  // NOLINTEND(clang-analyzer-unix.Vfork)
  checked(process, "cannot start a process");
  for (const int stream : streams) close(stream);
  return process;
}

}  // namespace rvdla::tools
