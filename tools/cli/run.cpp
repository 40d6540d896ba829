#include "tools/cli/run.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <set>

#include "support/output.hpp"
#include "tlm/rtl/rtl_failure.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/signals.hpp"
#include "tools/record/ending.hpp"
#include "tools/record/exit_status.hpp"

namespace rvdla::tools {
namespace {

int fail(int status, const char* message) {
  std::fflush(stdout);
  std::fprintf(stderr, "rvdla: error: %s\n", message);
  return status;
}

// Says each thing once, and stops when firmware keeps finding new ones.
void warn(const std::string& message) {
  constexpr std::size_t kMaxWarnings = 100;
  static std::set<std::string> said;
  if (said.size() > kMaxWarnings || said.count(message) != 0) return;
  said.insert(message);
  std::fflush(stdout);
  std::fprintf(stderr, "rvdla: warning: %s\n",
               said.size() > kMaxWarnings ? "further warnings are not shown" : message.c_str());
}

// Otherwise the next file that is opened would take the closed stream's place, and its text.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

}  // namespace

int run_command_line(int argc, char** argv) {
  occupy_closed_streams();
  handle_signals();
  try {
    const int status = std::visit([](const auto& command) { return execute(command, warn); },
                                  parse_command_line({argv + 1, argv + argc}));
    flush_standard_output();
    return status;
  } catch (const InputError& error) {
    return fail(kBadInput, error.what());
  } catch (const RunError& error) {
    return fail(kRunFailed, error.what());
  } catch (const sim::RtlFailure& error) {
    return fail(kRunFailed, error.what());
  } catch (const Disagreement& error) {
    return fail(kDisagreement, error.what());
  } catch (const CheckFailed& error) {
    return fail(kCheckFailed, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kHostFailure, "the host is out of memory");
  } catch (const std::exception& error) {
    return fail(kHostFailure, error.what());
  }
}

}  // namespace rvdla::tools
