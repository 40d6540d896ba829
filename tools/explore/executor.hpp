#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

namespace rvdla::tools {

// How a process of rvdla ended.
struct Attempt {
  std::size_t id = 0;
  int status = 0;  // Its exit status, or minus a signal. SIGALRM is the timeout.
  std::string errors;
  std::string run;  // What --json wrote.
};

// Runs rvdla with the arguments of each task, several at once.
class Executor {
 public:
  virtual ~Executor() = default;

  // How many tasks should be under way.
  virtual std::size_t capacity() const = 0;
  virtual void start(std::size_t id, std::vector<std::string> arguments) = 0;
  // For any task to end.
  virtual Attempt wait() = 0;
};

// It keeps files of its own in `folder`. A timeout of 0 is none.
std::unique_ptr<Executor> local_executor(const std::string& folder, std::size_t jobs,
                                         unsigned timeout_seconds);

// The workers are sent the simulator and `files`.
std::unique_ptr<Executor> dask_executor(const std::string& scheduler,
                                        const std::set<std::string>& files,
                                        unsigned timeout_seconds);

}  // namespace rvdla::tools
