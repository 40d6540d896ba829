#include "tools/cli/signals.hpp"

#include <unistd.h>

#include <csignal>
#include <string_view>
#include <tuple>

#include "support/temporary.hpp"

namespace rvdla::tools {
namespace {

pid_t main_process = 0;

// It dies of the signal, so that a shell's loop stops too.
void end_by(int number) {
  Temporary::remove_all();
  constexpr std::string_view kMessage =
      "\nrvdla: interrupted; each file that was not finished is as it was before\n";
  if (number != SIGPIPE && getpid() == main_process)
    std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void handle_signals() {
  main_process = getpid();
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    // What nohup has set aside stays so.
    if (std::signal(number, end_by) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  // A write past the limit on file size then fails as one to a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace rvdla::tools
