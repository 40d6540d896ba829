#include "tools/cli/signals.hpp"

#include <unistd.h>

#include <csignal>
#include <string_view>
#include <tuple>

#include "support/temporary.hpp"
#include "tools/host/terminal.hpp"
#include "tools/record/exit_status.hpp"

namespace rvdla::tools {
namespace {

pid_t main_process = 0;

void say(std::string_view message) {
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
}

// It dies of the signal, so that a shell's loop stops too.
void end_by(int number) {
  restore_terminal();
  Temporary::remove_all();
  if (number != SIGPIPE && getpid() == main_process)
    say("\nrvdla: interrupted; each file that was not finished is as it was before\n");
  std::signal(number, SIG_DFL);
  std::raise(number);
}

// Verilator writes FST through mapped files, and this is how those run out of room.
void end_for_room(int /*number*/) {
  Temporary::remove_all();
  say("rvdla: error: cannot write: a mapped file has no room, as on a full disk; the earlier file "
      "is as it was\n");
  _exit(kHostFailure);
}

}  // namespace

void handle_signals() {
  main_process = getpid();
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    const auto earlier = std::signal(number, end_by);
    // A signal that is ignored, as under nohup, stays so.
    if (earlier == SIG_IGN) std::signal(number, SIG_IGN);
  }
  // A write past the limit on file size then fails as one to a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGBUS, end_for_room);
}

}  // namespace rvdla::tools
