// Runs each task as a process on this machine.

#include <sys/wait.h>

#include <boost/iostreams/device/file_descriptor.hpp>
#include <filesystem>
#include <map>

#include "support/access.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "tools/explore/executor.hpp"

namespace rvdla::tools {
namespace {

namespace fs = std::filesystem;
namespace io = boost::iostreams;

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

// Empty if there is no such file.
std::string read_and_remove(const std::string& path) {
  if (!fs::exists(path)) return {};
  std::string contents = read_file(path, "results");
  fs::remove(path);
  return contents;
}

class LocalExecutor : public Executor {
 public:
  LocalExecutor(std::string folder, std::size_t jobs, unsigned timeout_seconds)
      : folder_(emptied(std::move(folder))), jobs_(jobs), timeout_seconds_(timeout_seconds) {}

  std::size_t capacity() const override { return jobs_; }

  void start(std::size_t id, std::vector<std::string> arguments) override {
    // By this name, it is the same program even if a build replaces the file meanwhile.
    arguments.insert(arguments.begin(), "/proc/self/exe");
    arguments.insert(arguments.end(), {"--json", file_of(id, "json")});
    const io::file_descriptor null("/dev/null");
    const io::file_descriptor_sink errors(file_of(id, "txt"));
    Process::Options options{{null.handle(), null.handle(), errors.handle()}};
    options.in_background = true;
    options.timeout_seconds = timeout_seconds_;
    auto process = std::make_unique<Process>(arguments, options);
    const int process_id = process->id();
    running_[process_id] = {id, std::move(process)};
  }

  Attempt wait() override {
    const Task task = std::move(running_.extract(next_to_end()).mapped());
    return {task.id, task.process->wait(), read_and_remove(file_of(task.id, "txt")),
            read_and_remove(file_of(task.id, "json"))};
  }

 private:
  struct Task {
    std::size_t id;
    std::unique_ptr<Process> process;
  };

  // Returns the process id of a task that has ended, and leaves its status to its Process.
  int next_to_end() const {
    for (;;) {
      siginfo_t ended{};
      if (waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT) != 0)
        throw std::system_error(errno, std::generic_category(), "waiting for a simulation");
      if (running_.count(ended.si_pid) != 0) return ended.si_pid;
      // A shell that became this program has left it a child.
      waitpid(ended.si_pid, nullptr, 0);
    }
  }

  std::string file_of(std::size_t id, const char* ending) const {
    return fmt::format("{}/{}.{}", folder_.path(), id, ending);
  }

  Temporary folder_;
  std::size_t jobs_;
  unsigned timeout_seconds_;
  std::map<int, Task> running_;  // By process id.
};

}  // namespace

std::unique_ptr<Executor> local_executor(const std::string& folder, std::size_t jobs,
                                         unsigned timeout_seconds) {
  return std::make_unique<LocalExecutor>(folder, jobs, timeout_seconds);
}

}  // namespace rvdla::tools
