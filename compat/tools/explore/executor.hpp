
#include <unistd.h>

#include <array>

#include "support/process.hpp"
#include "tools/explore/simulator_files.hpp"

namespace rvdla::tools {

// The caller waits for the process, so its Process is never destroyed. The streams are closed here.
inline int spawn(std::vector<std::string> words, const std::array<int, 3>& streams,
                 unsigned timeout_seconds) {
  const int id = (new Process(words, {streams, true, timeout_seconds}))->id();
  for (const int stream : streams) close(stream);
  return id;
}

}  // namespace rvdla::tools
