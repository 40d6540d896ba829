#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace rvdla {

// A temporary folder in which other programs are run. It is under the system's own, because make
// cannot work in a path with a space.
class Workshop {
 public:
  // `purpose` completes "which ... needs". `say` is told now and then that a program is still
  // running.
  Workshop(std::string purpose, std::function<void(const std::string&)> say);
  ~Workshop();
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;

  std::string operator/(const std::string& name) const { return folder_ / name; }

  // Throws, with the end of the program's output, unless it succeeds.
  void run(std::vector<std::string> words) const;

 private:
  int start(std::vector<std::string>& words) const;

  std::string purpose_;
  std::function<void(const std::string&)> say_;
  std::filesystem::path folder_;
};

}  // namespace rvdla
