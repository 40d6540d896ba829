#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/temporary.hpp"

namespace rvdla {

// A temporary folder in which other programs are run. It is under the system's own, because make
// cannot work in a path with a space.
class Workshop {
 public:
  // `purpose` completes "which ... needs". `say` is told now and then that a program is still
  // running.
  Workshop(std::string purpose, std::function<void(const std::string&)> say);

  std::string operator/(const std::string& name) const { return folder_.path() + '/' + name; }

  // Throws, with the end of the program's output, unless it succeeds.
  void run(std::vector<std::string> words) const;

 private:
  int start(std::vector<std::string>& words) const;

  std::string purpose_;
  std::function<void(const std::string&)> say_;
  Temporary folder_;
};

}  // namespace rvdla
