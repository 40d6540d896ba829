#pragma once

// Other processes. None outlives the one that started it.

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "support/temporary.hpp"

namespace rvdla {

// As a shell would find it. Empty if there is none.
std::string find_program(const std::string& name);

class Process {
 public:
  struct Options {
    std::array<int, 3> streams;    // The descriptors that become its standard ones.
    bool in_background = false;    // Ctrl-C then reaches only this process.
    unsigned timeout_seconds = 0;  // SIGALRM ends it after so long, unless this is 0.
    std::string folder = ".";
  };

  // Runs a program, or throws std::system_error.
  Process(const std::vector<std::string>& words, const Options& options);
  // Calls `work` in a copy of this process. It returns the exit status, and must not throw.
  explicit Process(const std::function<int()>& work);
  ~Process();

  int id() const;
  bool running();
  // Returns its exit status, or minus the signal that ended it.
  int wait();

 private:
  struct Handle;
  std::unique_ptr<Handle> handle_;
  int stop_signal_;
};

// A temporary folder in which build tools are run. It is under the system's own, because make
// cannot work in a path with a space.
class BuildFolder {
 public:
  // `purpose` completes "which ... needs". `say` is told now and then that a tool is still running.
  BuildFolder(std::string purpose, std::function<void(const std::string&)> say);

  std::string operator/(const std::string& name) const { return folder_.path() + '/' + name; }

  // Returns what the tool printed. If it fails, this throws with the end of that.
  std::string run(const std::vector<std::string>& words) const;

 private:
  std::string purpose_;
  std::function<void(const std::string&)> say_;
  Temporary folder_;
};

}  // namespace rvdla
