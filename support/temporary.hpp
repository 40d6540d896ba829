#pragma once

#include <sys/types.h>

#include <string>

namespace rvdla {

// The path of a file, or of a folder of files, that is removed with this object or by a signal.
class Temporary {
 public:
  explicit Temporary(std::string path);
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

  const std::string& path() const { return path_; }

  // Those of this process. A signal handler may call it.
  static void remove_all();

 private:
  void remove() const;

  std::string path_;
  pid_t owner_;
  Temporary* next_;
};

}  // namespace rvdla
